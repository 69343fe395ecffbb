/** What {@code Database} is made of: connections, tables and the meaning of errors. It knows no example. */
@NullMarked
package workshop.idempotency.sql;

import org.jspecify.annotations.NullMarked;
