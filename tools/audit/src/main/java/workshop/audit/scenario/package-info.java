/** One class for each fault: when it applies, how it is aimed, and what counts as harm. */
@NullMarked
package workshop.audit.scenario;

import org.jspecify.annotations.NullMarked;
