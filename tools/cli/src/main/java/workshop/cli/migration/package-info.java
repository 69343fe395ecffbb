/** Brings queues that an earlier version declared up to date, with their messages. */
@NullMarked
package workshop.cli.migration;

import org.jspecify.annotations.NullMarked;
