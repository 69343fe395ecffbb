package workshop.boot;

import static workshop.lab.Require.require;
import static workshop.lab.journal.Kind.ACK;

import com.rabbitmq.client.AMQP;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import workshop.boot.exercise.ListenerSetup;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.journal.Event;
import workshop.lab.journal.Kind;

/** Starts a listener under different properties, and looks on the wire at what it does. */
@ExerciseCheck
class ListenerSetupCheck {
    private static final String QUEUE = "lesson09.invoices";

    static class FailingListener {
        final AtomicInteger tries = new AtomicInteger();

        @RabbitListener(queues = QUEUE)
        void on(Message invoice) {
            tries.incrementAndGet();
            if (!Boolean.TRUE.equals(invoice.getMessageProperties().isRedelivered())) {
                throw new IllegalStateException("the printer is broken");
            }
        }
    }

    Class<?> answer() {
        return ListenerSetup.class;
    }

    @Test
    void thePropertiesHoldAndTheConsumersHaveTheirTags(Sandbox lab) throws Exception {
        SmallBoot.declare(lab, QUEUE, /* full= */ false);
        play(lab, 2, 7, 0);
        play(lab, 3, 4, 2);

        try (SmallBoot boot = start(lab, "auto-startup=false")) {
            require(
                    lab.queues().consumers(QUEUE) == 0,
                    "The properties say auto-startup: false, and the listener has started.");
        }
        try (SmallBoot boot = start(lab, "acknowledge-mode=none")) {
            require(
                    lab.journal().events(Kind.CONSUME).stream()
                            .allMatch(consumer -> ((AMQP.Basic.Consume) consumer.method()).getNoAck()),
                    "The properties say acknowledge-mode: none, and the listener still acks.");
        }
        try (SmallBoot boot = start(lab, "default-requeue-rejected=true")) {
            require(
                    isRequeued(lab),
                    "The properties say default-requeue-rejected: true, and a message that failed was dropped.");
        }
    }

    private void play(Sandbox lab, int concurrency, int prefetch, int retries) throws Exception {
        try (SmallBoot boot = start(
                lab,
                "concurrency=" + concurrency,
                "prefetch=" + prefetch,
                "default-requeue-rejected=false",
                "retry.enabled=" + (retries > 0),
                "retry.max-retries=" + retries,
                "retry.initial-interval=1ms")) {
            List<Event> consumers = lab.journal().events(Kind.CONSUME);
            require(
                    consumers.size() == concurrency,
                    "The properties say concurrency: %d, and the listener has %d consumer(s). The factory does not read them.",
                    concurrency,
                    consumers.size());
            for (Event consumer : consumers) {
                String tag = ((AMQP.Basic.Consume) consumer.method()).getConsumerTag();
                require(
                        tag.startsWith("invoices-"),
                        "A consumer's tag is \"%s\". It must still start with \"invoices-\".",
                        tag);
            }
            for (Event qos : lab.journal().events(Kind.PREFETCH)) {
                int asked = ((AMQP.Basic.Qos) qos.method()).getPrefetchCount();
                require(
                        asked == prefetch,
                        "The properties say prefetch: %d, and a consumer asks for %d.",
                        prefetch,
                        asked);
            }

            require(
                    !isRequeued(lab),
                    "The properties say default-requeue-rejected: false, and a message that failed was requeued.");
            int tries = boot.getBean(FailingListener.class).tries.get();
            require(
                    tries == retries + 1,
                    "The properties ask for %d retries, and a message that failed got %d.",
                    retries,
                    tries - 1);
        }
    }

    /** Sends a message that fails, and tells whether the listener hands it back. */
    private static boolean isRequeued(Sandbox lab) throws Exception {
        lab.queues().publish("", QUEUE, List.of("invoice"));
        Wait.upTo(
                Duration.ofSeconds(10),
                () -> !lab.journal().events(ACK.or(Kind.REJECT)).isEmpty());
        List<Event> rejects = lab.journal().events(Kind.REJECT);
        require(!rejects.isEmpty(), "The listener threw, and its message was not rejected.");
        return rejects.get(0).isRequeue();
    }

    private SmallBoot start(Sandbox lab, String... settings) {
        lab.journal().forgetEvents();
        String[] named =
                Stream.of(settings).map(setting -> "listener.simple." + setting).toArray(String[]::new);
        return new SmallBoot(lab, named).startWith(answer(), FailingListener.class);
    }
}
