/** One service that passes all six stages. Many other designs do too. */
@NullMarked
package workshop.payments.solution;

import org.jspecify.annotations.NullMarked;
