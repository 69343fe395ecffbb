/** Retries: a failed message waits in a delay queue, longer each time, and is then parked. */
@NullMarked
package workshop.deadletter.retry;

import org.jspecify.annotations.NullMarked;
