/** Lesson 02: competing workers and acknowledgements. */
@NullMarked
package workshop.workqueues;

import org.jspecify.annotations.NullMarked;
