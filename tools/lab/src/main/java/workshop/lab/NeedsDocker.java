package workshop.lab;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.condition.EnabledIf;

/** For a lab test that only containers can run, such as a network partition. On processes it is skipped. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@EnabledIf(
        value = "workshop.lab.Lab#usesContainers",
        disabledReason = "It needs Docker, and the lab's servers run as processes.")
public @interface NeedsDocker {}
