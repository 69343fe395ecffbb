/** The exercises, fixed. */
@NullMarked
package workshop.deadletter.solution;

import org.jspecify.annotations.NullMarked;
