/** Real RabbitMQ and Redis servers, as local processes or as containers. */
@NullMarked
package workshop.lab.server;

import org.jspecify.annotations.NullMarked;
