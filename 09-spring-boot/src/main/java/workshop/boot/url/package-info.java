/** Reads RABBITMQ_URL for both services. */
@NullMarked
package workshop.boot.url;

import org.jspecify.annotations.NullMarked;
