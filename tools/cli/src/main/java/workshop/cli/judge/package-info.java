/** Compiles an answer and runs its check. */
@NullMarked
package workshop.cli.judge;

import org.jspecify.annotations.NullMarked;
