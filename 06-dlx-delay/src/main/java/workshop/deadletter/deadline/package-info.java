/** A delay: an order that is not paid in time is cancelled. */
@NullMarked
package workshop.deadletter.deadline;

import org.jspecify.annotations.NullMarked;
