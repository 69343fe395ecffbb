/** What Windows has in the place of signals, process groups and {@code /proc}. Nothing here is loaded elsewhere. */
@NullMarked
package workshop.lab.server.windows;

import org.jspecify.annotations.NullMarked;
