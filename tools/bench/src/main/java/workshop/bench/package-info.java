/** The lessons' own classes, measured beside the alternatives. */
@NullMarked
package workshop.bench;

import org.jspecify.annotations.NullMarked;
