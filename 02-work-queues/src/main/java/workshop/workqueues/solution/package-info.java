/** The exercises, fixed. */
@NullMarked
package workshop.workqueues.solution;

import org.jspecify.annotations.NullMarked;
