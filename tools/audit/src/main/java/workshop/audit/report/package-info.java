/** Rules, advice and the verdict, as text and as JSON. */
@NullMarked
package workshop.audit.report;

import org.jspecify.annotations.NullMarked;
