package workshop.pubsub;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.ACK;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.support.ReflectionSupport;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.pubsub.Checkout.Inbox;
import workshop.pubsub.exercise.SalesReport;

@ExerciseCheck
class SalesReportCheck {
    interface Answer {
        void read(Channel channel, Consumer<String> handler) throws IOException;
    }

    Answer answer() {
        return SalesReport::read;
    }

    @Test
    void readsAllRecordedOrdersAndThenNewOnes(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        History.declare(channel);
        Checkout checkout = new Checkout(lab);
        checkout.place(5);
        Inbox report = new Inbox();

        Checkout.attempt(() -> answer().read(mindingTheOffset(channel), report));
        checkout.place(1);

        assertThat(checkout.catchUp(report))
                .withFailMessage(() -> checkout.ledger(report).report()
                        + "\nThe report does not get new orders. It must consume the stream and ack what it reads.")
                .isTrue();
        Ledger ledger = checkout.ledger(report);
        assertThat(ledger.isExact())
                .withFailMessage(
                        "%s%nOrders 1 to 5 are in the stream, but the report did not start at the first of them.%n"
                                + "Offsets count from 0, and a reader that names none gets only what comes later.",
                        ledger.report())
                .isTrue();
        assertThat(Wait.upTo(Duration.ofSeconds(3), () -> lab.journal().count(ACK) > 0))
                .withFailMessage("The report acknowledges nothing, so it would stall once its prefetch is used up.")
                .isTrue();
    }

    /** The check's orders are seconds old and cannot be backdated, so it looks at where the reader asks to start. */
    private static Channel mindingTheOffset(Channel channel) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (method.getName().equals("basicConsume")) {
                for (Object argument : arguments) {
                    if (argument instanceof Map<?, ?> map && map.get("x-stream-offset") != null) {
                        judge(map.get("x-stream-offset"));
                    }
                }
            }
            return ReflectionSupport.invokeMethod(method, channel, arguments == null ? new Object[0] : arguments);
        };
        return (Channel)
                Proxy.newProxyInstance(Channel.class.getClassLoader(), new Class<?>[] {Channel.class}, handler);
    }

    private static void judge(Object offset) {
        long secondsBack = Long.MAX_VALUE;
        if (offset instanceof Date time) {
            secondsBack = Duration.between(time.toInstant(), Instant.now()).toSeconds();
        } else if (offset instanceof String text
                && !List.of("first", "last", "next").contains(text)) {
            Matcher age = Pattern.compile("(\\d{1,10})([smhDMY])").matcher(text);
            assertThat(age.matches())
                    .withFailMessage(
                            "RabbitMQ knows no offset \"%s\".%n"
                                    + "It takes \"first\", \"last\", \"next\", a time, or a number without quotes.",
                            text)
                    .isTrue();
            long[] secondsIn = {1, 60, 3_600, 86_400, 31 * 86_400, 365 * 86_400};
            secondsBack = Long.parseLong(age.group(1)) * secondsIn["smhDMY".indexOf(age.group(2))];
        }
        assertThat(secondsBack)
                .withFailMessage(
                        "The stream holds a week of orders, and the report skips those from before \"%s\".%n"
                                + "Start at the oldest order, however old it is.",
                        offset)
                .isGreaterThanOrEqualTo(Duration.ofDays(7).toSeconds());
    }
}
