/** The same producer and worker with spring-rabbit. */
@NullMarked
package workshop.durability.spring;

import org.jspecify.annotations.NullMarked;
