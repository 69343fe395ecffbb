/** The final project: a payment service of your own. */
@NullMarked
package workshop.payments;

import org.jspecify.annotations.NullMarked;
