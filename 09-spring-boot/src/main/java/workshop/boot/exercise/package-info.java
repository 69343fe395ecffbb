/** Yours to edit. Each class has a real bug: do not copy from here. */
@NullMarked
package workshop.boot.exercise;

import org.jspecify.annotations.NullMarked;
