/** The exercises, fixed. */
@NullMarked
package workshop.simple.solution;

import org.jspecify.annotations.NullMarked;
