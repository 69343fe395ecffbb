/** Lesson 03: one event, many subscribers. */
@NullMarked
package workshop.pubsub;

import org.jspecify.annotations.NullMarked;
