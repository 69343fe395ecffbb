/** The exercises, fixed. */
@NullMarked
package workshop.boot.solution;

import org.jspecify.annotations.NullMarked;
