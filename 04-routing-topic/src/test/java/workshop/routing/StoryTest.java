package workshop.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.Narration.say;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;

/** What {@code ./workshop run 04} shows. */
@LabTest
class StoryTest {
    @Test
    void messagesFindTheirQueuesAndOrdersKeepTheirOrder(Sandbox lab) {
        say("The producer sends to a direct, a topic and a headers exchange. The tracer shows where each went.");
        Child tracer = lab.launch("tracer", Tracer.class).awaitLine("Tracing");
        Child producer = lab.launch("producer", Producer.class).awaitSuccess();
        tracer.awaitLines("->", 6).ctrlC();
        assertThat(producer.lines()).contains("Returned by lesson04.parcels: drone");
        assertThat(tracer.lines())
                .contains(
                        "lesson04.parcels [drone] -> no queue",
                        "lesson04.events [paymnet.taken.us] -> lesson04.unrouted");

        say("Two matched no binding. One came back to the producer; the alternate exchange kept the other.");
        Child consumer = lab.launch("consumer", Consumer.class).awaitLines(" got: ", 6);
        consumer.ctrlC();
        assertThat(consumer.lines())
                .contains(
                        "lesson04.express got: express",
                        "lesson04.billing got: payment.taken.eu",
                        "lesson04.europe got: payment.taken.eu",
                        "lesson04.europe got: order.placed.eu",
                        "lesson04.vat got: {customer=business, region=eu}",
                        "lesson04.unrouted got: paymnet.taken.us");

        say("Now order. Worker A is active and worker B stands by. A gets Ctrl-C in the middle of the work.");
        Child a = lab.launch("worker A", OrderWorker.class).awaitLine("Waiting");
        Child b = lab.launch("worker B", OrderWorker.class).awaitLine("Waiting");
        Child orders = lab.launch("orders", OrderProducer.class);
        a.awaitLine("Done").ctrlC();
        orders.awaitSuccess();
        b.awaitLines("Done", 8 - (int) a.count("Done")).ctrlC();

        for (String order : List.of("order-1", "order-2")) {
            assertThat(Stream.concat(a.lines().stream(), b.lines().stream()).filter(line -> line.contains(order)))
                    .isEqualTo(OrderProducer.STEPS.stream()
                            .map(step -> "Done: " + order + " " + step)
                            .toList());
        }
        say("Each order was placed, paid, packed and shipped: once, and in that order.");
    }
}
