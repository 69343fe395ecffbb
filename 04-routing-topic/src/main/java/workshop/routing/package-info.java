/** Lesson 04: routing by key, pattern and header. */
@NullMarked
package workshop.routing;

import org.jspecify.annotations.NullMarked;
