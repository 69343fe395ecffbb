package workshop.boot.payments;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.springframework.amqp.AmqpException;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.rabbitmq.autoconfigure.RabbitAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;

/**
 * Lists the parked messages. With "replay", sends all of them back to Payments; with "replay ID", only that one. It has
 * the settings of Payments, but starts no listener and needs no database.
 */
@ImportAutoConfiguration({SslAutoConfiguration.class, RabbitAutoConfiguration.class})
@Import({Topology.class, Mover.class, ParkingLot.class})
public final class Parked {
    private Parked() {}

    public static void main(String[] args) {
        List<String> words =
                Stream.of(args).filter(arg -> !arg.startsWith("--")).toList();
        boolean list = words.isEmpty() || (words.size() == 1 && words.get(0).equalsIgnoreCase("list"));
        if (!list && !(words.get(0).equalsIgnoreCase("replay") && words.size() <= 2)) {
            System.err.println("Usage: Parked [list | replay [MESSAGE-ID]]");
            System.exit(2);
        }
        try (ConfigurableApplicationContext context = new SpringApplicationBuilder(Parked.class)
                .profiles("payments")
                .web(WebApplicationType.NONE)
                .logStartupInfo(false)
                .properties("logging.level.root=warn")
                .run(args)) {
            ParkingLot lot = context.getBean(ParkingLot.class);
            if (list) {
                list(lot);
            } else {
                int replayed = lot.replay(message -> words.size() == 1
                        || words.get(1).equals(message.getMessageProperties().getMessageId()));
                System.out.println("Replayed " + replayed + " message(s).");
                if (replayed == 0 && words.size() == 2) {
                    System.err.println("No parked message has the id " + words.get(1) + ".");
                    System.exit(1);
                }
            }
        } catch (AmqpException e) {
            System.err.println("RabbitMQ failed, and no parked message is lost: " + e.getMessage());
            System.exit(1);
        }
    }

    private static void list(ParkingLot lot) {
        AtomicInteger count = new AtomicInteger();
        lot.list(message -> {
            MessageProperties properties = message.getMessageProperties();
            Object reason = properties.getHeaders().getOrDefault(Failures.REASON, "dead-lettered by the broker");
            System.out.println(Failures.oneLine(requireNonNullElse(properties.getMessageId(), "(no id)")) + "  "
                    + Failures.oneLine(reason));
            System.out.println("    " + Failures.oneLine(new String(message.getBody(), UTF_8)));
            count.incrementAndGet();
        });
        System.out.println(count + " parked message(s).");
    }
}
