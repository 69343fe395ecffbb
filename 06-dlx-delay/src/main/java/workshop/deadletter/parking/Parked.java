package workshop.deadletter.parking;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.common.Problem;
import workshop.common.Program;
import workshop.deadletter.Copies;
import workshop.deadletter.Topology;
import workshop.deadletter.retry.Retry;

/** Lists the parked messages with their reasons. With the argument "replay", sends them back to where they failed. */
public final class Parked {
    private static final int MOST_LISTED = 100;

    private Parked() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            boolean replay = List.of(args).equals(List.of("replay"));
            if (!replay && args.length > 0) {
                throw new Problem("Unknown arguments: " + String.join(" ", args), "give none, or the word replay");
            }
            try (Connection connection = broker.connectPublisher("lesson06 parked")) {
                Channel channel = connection.createChannel();
                Topology.SHOP.declare(channel);
                System.out.println("Parked messages: " + channel.messageCount(Topology.PARKED));
                if (replay) {
                    try (ConfirmedPublisher publisher = new ConfirmedPublisher(broker, "lesson06 replay")) {
                        replay(connection, publisher, System.out::println);
                    }
                } else {
                    list(connection).forEach(System.out::println);
                }
            }
        });
    }

    /** A queue cannot be browsed: this takes them without an ack, and closing puts them back, in any order. */
    public static List<String> list(Connection connection) throws IOException, TimeoutException {
        List<String> lines = new ArrayList<>();
        try (Channel channel = connection.createChannel()) {
            for (GetResponse message; lines.size() < MOST_LISTED && (message = take(channel)) != null; ) {
                lines.add(text(message) + ": " + header(message, "x-last-death-reason", Retry.PARKED_REASON));
            }
        }
        return lines;
    }

    /** Replays with a fresh count of attempts. What cannot be replayed stays parked, and ends in a Problem. */
    public static void replay(Connection connection, ConfirmedPublisher publisher, Consumer<String> report)
            throws IOException, TimeoutException {
        int stuck = 0;
        try (Channel channel = connection.createChannel()) {
            // No more than are here now: one that fails again comes straight back, and this would never end.
            long left = channel.messageCount(Topology.PARKED);
            for (GetResponse message; left-- > 0 && (message = take(channel)) != null; ) {
                Outcome outcome = sendBack(publisher, message);
                if (outcome.isConfirmed()) {
                    channel.basicAck(message.getEnvelope().getDeliveryTag(), /* multiple= */ false);
                    report.accept("Replayed: " + text(message));
                } else {
                    stuck++;
                    report.accept("Still parked: " + text(message) + ": " + outcome.reason());
                }
            }
        }
        if (stuck > 0) {
            throw new Problem("Messages not replayed: " + stuck + ".", "mend the causes above, and replay again");
        }
    }

    private static Outcome sendBack(ConfirmedPublisher publisher, GetResponse message) {
        String origin = header(message, "x-last-death-queue", Retry.PARKED_FROM);
        Map<String, Object> headers = Copies.freshHeaders(Copies.headersOf(message.getProps()));
        return publisher
                .publish("", origin, Copies.properties(message.getProps(), headers), message.getBody())
                .join();
    }

    private static @Nullable GetResponse take(Channel channel) throws IOException {
        return channel.basicGet(Topology.PARKED, /* autoAck= */ false);
    }

    /** The broker's header if it parked the message, or else ours. Text arrives as a LongString, so never cast it. */
    private static String header(GetResponse message, String brokers, String ours) {
        Map<String, Object> headers = Copies.headersOf(message.getProps());
        return Objects.toString(headers.getOrDefault(brokers, headers.get(ours)), "unknown");
    }

    private static String text(GetResponse message) {
        return Copies.brief(new String(message.getBody(), UTF_8));
    }
}
