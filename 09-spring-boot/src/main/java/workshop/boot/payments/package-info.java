/** The service Payments. It uses no other package of the lesson. */
@NullMarked
package workshop.boot.payments;

import org.jspecify.annotations.NullMarked;
