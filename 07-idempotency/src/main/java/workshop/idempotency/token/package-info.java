/** A form that is submitted twice. */
@NullMarked
package workshop.idempotency.token;

import org.jspecify.annotations.NullMarked;
