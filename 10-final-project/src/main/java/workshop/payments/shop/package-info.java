/** The rest of the shop, which the checks and {@code Shop} play. Your service needs nothing from here. */
@NullMarked
package workshop.payments.shop;

import org.jspecify.annotations.NullMarked;
