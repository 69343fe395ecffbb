/** The exercises, fixed. */
@NullMarked
package workshop.cluster.solution;

import org.jspecify.annotations.NullMarked;
