/** Finds out what a program declares, publishes and consumes when nothing goes wrong. */
@NullMarked
package workshop.audit.learn;

import org.jspecify.annotations.NullMarked;
