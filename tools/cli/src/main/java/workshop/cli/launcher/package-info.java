/** What the two launchers, {@code workshop} and {@code workshop.cmd}, do before they start the command. */
@NullMarked
package workshop.cli.launcher;

import org.jspecify.annotations.NullMarked;
