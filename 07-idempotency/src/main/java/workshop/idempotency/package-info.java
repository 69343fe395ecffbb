/** Lesson 07: one effect for each message. */
@NullMarked
package workshop.idempotency;

import org.jspecify.annotations.NullMarked;
