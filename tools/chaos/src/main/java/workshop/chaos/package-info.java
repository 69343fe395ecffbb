/** Orders through a cluster under a seeded schedule of faults. */
@NullMarked
package workshop.chaos;

import org.jspecify.annotations.NullMarked;
