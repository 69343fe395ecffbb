/** What crosses the wire between clients and RabbitMQ, as numbered events. */
@NullMarked
package workshop.lab.journal;

import org.jspecify.annotations.NullMarked;
