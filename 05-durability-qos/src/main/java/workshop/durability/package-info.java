/** Lesson 05: durability, confirms and prefetch. */
@NullMarked
package workshop.durability;

import org.jspecify.annotations.NullMarked;
