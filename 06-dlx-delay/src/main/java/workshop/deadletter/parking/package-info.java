/** Listing and replaying a parking queue. Needs nothing of the shop. */
@NullMarked
package workshop.deadletter.parking;

import org.jspecify.annotations.NullMarked;
