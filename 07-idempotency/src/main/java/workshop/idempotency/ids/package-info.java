/** Ways for a producer to make message ids. */
@NullMarked
package workshop.idempotency.ids;

import org.jspecify.annotations.NullMarked;
