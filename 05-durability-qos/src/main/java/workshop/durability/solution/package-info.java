/** The exercises, fixed. */
@NullMarked
package workshop.durability.solution;

import org.jspecify.annotations.NullMarked;
