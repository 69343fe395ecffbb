/** Lesson 01: a first message. */
@NullMarked
package workshop.simple;

import org.jspecify.annotations.NullMarked;
