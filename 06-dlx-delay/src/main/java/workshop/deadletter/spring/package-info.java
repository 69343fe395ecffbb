/** The same queues and consumers with spring-rabbit. */
@NullMarked
package workshop.deadletter.spring;

import org.jspecify.annotations.NullMarked;
