/** The producer's part: knowing that the broker has a message. */
@NullMarked
package workshop.durability.publishing;

import org.jspecify.annotations.NullMarked;
