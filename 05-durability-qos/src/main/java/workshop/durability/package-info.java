/** Lesson 05: durability, confirms and prefetch. This package holds the shop that every topic below it uses. */
@NullMarked
package workshop.durability;

import org.jspecify.annotations.NullMarked;
