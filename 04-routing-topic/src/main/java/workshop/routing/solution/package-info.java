/** The exercises, fixed. */
@NullMarked
package workshop.routing.solution;

import org.jspecify.annotations.NullMarked;
