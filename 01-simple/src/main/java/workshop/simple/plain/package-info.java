/** A whole program on the RabbitMQ client alone. Copy the three classes into any project. */
@NullMarked
package workshop.simple.plain;

import org.jspecify.annotations.NullMarked;
