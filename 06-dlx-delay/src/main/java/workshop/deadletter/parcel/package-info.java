/** The work that the shippers do: parcels to book with a courier that sometimes fails. */
@NullMarked
package workshop.deadletter.parcel;

import org.jspecify.annotations.NullMarked;
