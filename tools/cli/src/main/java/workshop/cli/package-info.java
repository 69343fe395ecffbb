/** The workshop command: one class for each subcommand. */
@NullMarked
package workshop.cli;

import org.jspecify.annotations.NullMarked;
