/** The consumer's part: prefetch, and the ack after the work. */
@NullMarked
package workshop.durability.consuming;

import org.jspecify.annotations.NullMarked;
