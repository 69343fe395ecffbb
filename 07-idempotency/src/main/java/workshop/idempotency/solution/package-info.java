/** The exercises, fixed. */
@NullMarked
package workshop.idempotency.solution;

import org.jspecify.annotations.NullMarked;
