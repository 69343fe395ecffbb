/** Where a program runs: a private broker, a link in front of it, and what the wire shows. */
@NullMarked
package workshop.audit.stage;

import org.jspecify.annotations.NullMarked;
