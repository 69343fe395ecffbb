/** A producer of payments, and consumers that apply each one once. */
@NullMarked
package workshop.idempotency.payments;

import org.jspecify.annotations.NullMarked;
