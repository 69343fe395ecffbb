/** The exercises, fixed. */
@NullMarked
package workshop.pubsub.solution;

import org.jspecify.annotations.NullMarked;
