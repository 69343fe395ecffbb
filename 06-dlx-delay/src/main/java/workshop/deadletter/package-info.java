/** Lesson 06: dead letters, delays and retries. */
@NullMarked
package workshop.deadletter;

import org.jspecify.annotations.NullMarked;
