/** Moving a backlog out of the broker into a file, and working it off later. */
@NullMarked
package workshop.durability.spill;

import org.jspecify.annotations.NullMarked;
