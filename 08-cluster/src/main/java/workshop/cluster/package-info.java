/** Lesson 08: a cluster of three nodes. */
@NullMarked
package workshop.cluster;

import org.jspecify.annotations.NullMarked;
