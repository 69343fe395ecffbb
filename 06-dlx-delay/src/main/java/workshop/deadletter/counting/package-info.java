/** Retries on any type of queue, with the attempts counted in Redis. */
@NullMarked
package workshop.deadletter.counting;

import org.jspecify.annotations.NullMarked;
