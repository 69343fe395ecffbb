/** Runs any program under faults, and says whether it loses messages. */
@NullMarked
package workshop.audit;

import org.jspecify.annotations.NullMarked;
