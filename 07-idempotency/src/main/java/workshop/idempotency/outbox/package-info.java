/** Events that commit together with a database write, and are published afterwards. */
@NullMarked
package workshop.idempotency.outbox;

import org.jspecify.annotations.NullMarked;
