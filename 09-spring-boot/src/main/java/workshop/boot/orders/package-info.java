/** The service Orders. It uses no other package of the lesson. */
@NullMarked
package workshop.boot.orders;

import org.jspecify.annotations.NullMarked;
