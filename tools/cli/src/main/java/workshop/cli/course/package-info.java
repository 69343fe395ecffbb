/** The lessons and exercises on disk, and the learner's progress through them. */
@NullMarked
package workshop.cli.course;

import org.jspecify.annotations.NullMarked;
