/** Yours to write. Add any files that you like. */
@NullMarked
package workshop.payments.exercise;

import org.jspecify.annotations.NullMarked;
