/** What a main needs: connect, publish with confirms, run until Ctrl-C. */
@NullMarked
package workshop.common;

import org.jspecify.annotations.NullMarked;
