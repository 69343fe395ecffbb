/** What only the workshop needs. Neither service uses it. */
@NullMarked
package workshop.boot;

import org.jspecify.annotations.NullMarked;
