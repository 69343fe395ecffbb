/** Events that come late, early or twice. */
@NullMarked
package workshop.idempotency.ordering;

import org.jspecify.annotations.NullMarked;
