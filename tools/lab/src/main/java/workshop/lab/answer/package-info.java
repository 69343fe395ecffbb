/**
 * Runs an answer on a clock that a check can hurry, so that a timeout of half a minute costs no time. The broker and the
 * client stay real. Start with {@link workshop.lab.answer.Program}.
 */
@NullMarked
package workshop.lab.answer;

import org.jspecify.annotations.NullMarked;
