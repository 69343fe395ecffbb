package workshop.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.deadletter.Fixtures.awaitReady;
import static workshop.deadletter.Fixtures.list;
import static workshop.deadletter.Fixtures.properties;
import static workshop.deadletter.Fixtures.send;
import static workshop.deadletter.Fixtures.takeAll;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.http.client.domain.UserPermissions;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.deadletter.parking.DeliveryLimit;
import workshop.deadletter.parking.Parked;
import workshop.deadletter.parking.ParkingQueue;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Link;
import workshop.lab.RawProperties;
import workshop.lab.Sandbox;

/** Another application's parking queue, whose delivery limit of -1 a policy overrides. */
@LabTest
class ParkedUnderALimitTest {
    private static final String WORK = "other.work";
    private static final String PARKED = "other.parked";

    private Channel channel;

    @BeforeEach
    void declare(Sandbox lab) throws Exception {
        channel = lab.channel();
        Topology.declareQueue(channel, PARKED, Map.of("x-queue-type", "quorum", "x-delivery-limit", -1));
        Topology.declareQueue(channel, WORK, Topology.deadLetterTo(PARKED));
    }

    @Test
    void listingAndReplayingOneUseNothingUpAndChangeNothing(Sandbox lab) throws Exception {
        limit(lab, 1);
        byte[] notText = {(byte) 0xff, 0};
        send(channel, WORK, properties().messageId("first").userId("guest").headers(Map.of("trace", "abc")), "tea");
        send(channel, WORK, properties().build(), notText);
        send(channel, WORK, properties(), "no id");
        parkAll(lab, 3);

        List<String> lines = list(lab, PARKED, 1, 3);
        for (int look = 0; look < 3; look++) {
            assertThat(list(lab, PARKED, 1, 3)).isEqualTo(lines);
        }
        assertThat(lines).hasSize(3).startsWith("tea: rejected (id first, from other.work)");
        assertThat(lab.launch("parked", Parked.class, PARKED).awaitSuccess().lines())
                .startsWith("Parked messages: 3")
                .endsWith(lines.toArray(String[]::new));
        assertThatThrownBy(() -> replay(lab, 1, "nobody")).hasMessageContaining("No parked message has the id");

        String id = lines.get(2).replaceAll(".*\\(id (no-id-\\w{8}),.*", "$1");
        assertThat(lab.launch("parked", Parked.class, PARKED, "replay", id)
                        .awaitSuccess()
                        .lines())
                .containsExactly("Parked messages: 3", "Replayed: no id");

        assertThat(lab.queues().drain(WORK))
                .singleElement()
                .satisfies(replayed ->
                        assertThat(replayed.getProps().getMessageId()).isNull());
        List<GetResponse> kept = lab.queues().drain(PARKED);
        assertThat(kept).map(GetResponse::getBody).containsExactly("tea".getBytes(UTF_8), notText);
        assertThat(kept.get(0).getProps().getUserId()).isEqualTo("guest");
        assertThat(kept.get(0).getProps().getHeaders()).containsKeys("trace", "x-death", "x-first-death-queue");
        assertThat(kept.get(1).getProps().getMessageId()).isNull();
        assertThat(kept.get(1).getProps().getDeliveryMode()).isNull();
    }

    @Test
    void whatCannotBeCopiedIsKeptWholeWhileThatIsSafeAndThenChangedOpenly(Sandbox lab) throws Exception {
        byte[] binaryId = new byte[200];
        Arrays.fill(binaryId, (byte) 0xfe);
        send(channel, WORK, new RawProperties(binaryId), "binary".getBytes(UTF_8));
        send(channelOf(lab, "parked-test"), WORK, properties().messageId("s").userId("parked-test"), "signed");
        parkAll(lab, 2);
        limit(lab, 3);
        // An older broker does not tell the limit, and a newer one does not tell a dead letter's count.
        boolean knowsThatItIsSafe = tellsTheLimit(lab) && !lab.node().isAtLeast("4.3");

        Child first = lab.launch("parked", Parked.class, PARKED).awaitSuccess();
        assertThat(first.count("Handed back unchanged")).isEqualTo(knowsThatItIsSafe ? 2 : 0);
        List<String> later = new ArrayList<>(first.lines());
        for (int look = 0; look < 6; look++) {
            later.addAll(list(lab, PARKED, 3, 2));
        }
        assertThat(later)
                .filteredOn(line -> line.contains("Replaced by a changed copy"))
                .anyMatch(line -> line.contains("not UTF-8"))
                .anyMatch(line -> line.contains("original-user-id"));

        assertThatThrownBy(() -> replay(lab, 3, null)).hasMessageContaining("Messages not replayed: 1.");
        assertThat(lab.queues().drain(WORK).get(0).getProps().getHeaders().get("original-user-id"))
                .hasToString("parked-test");
        String id = list(lab, PARKED, 3, 1).get(0).replaceAll(".*\\(id (odd-id-\\w{8}),.*", "$1");
        awaitReady(lab, PARKED, 1);
        assertThat(replay(lab, 3, id))
                .hasSize(2)
                .startsWith("Replayed: binary")
                .last()
                .asString()
                .contains("U+FFFD");
    }

    @Test
    void withNoLimitNothingIsCopiedAndWithNoAnswerNothingIsHandedBack(Sandbox lab) throws Exception {
        send(channel, PARKED, new RawProperties((byte) 0xfe), "binary".getBytes(UTF_8));
        boolean knowsOfNoLimit = tellsTheLimit(lab);

        assertThat(lab.launch("parked", Parked.class, PARKED).awaitSuccess().lines())
                .hasSize(knowsOfNoLimit ? 2 : 3); // the third says what the copy has changed
        awaitReady(lab, PARKED, 1);
        GetResponse original = channel.basicGet(PARKED, /* autoAck= */ false);
        assertThat(original.getEnvelope().isRedeliver()).isEqualTo(knowsOfNoLimit);
        channel.close();
        awaitReady(lab, PARKED, 1);

        Link management = lab.link(URI.create(lab.node().managementUrl()).getPort());
        management.takeDown();
        Map<String, String> noApi = Map.of("RABBITMQ_MANAGEMENT_URL", "http://127.0.0.1:" + management.port());
        Child blind = lab.launch("parked", noApi, Parked.class, PARKED).awaitSuccess();

        assertThat(blind.output()).contains("did not tell the delivery limit", "Replaced by a changed copy");
        assertThat(lab.queues().drain(PARKED).get(0).getEnvelope().isRedeliver())
                .isFalse();
    }

    @Test
    void headersThatOutgrewTheFrameAreListedAndReplayedAndBlockNobody(Sandbox lab) throws Exception {
        limit(lab, 1);
        List<Integer> sizes = List.of(130_700, 130_900, 131_020, 1);
        for (int size : sizes) {
            send(channel, WORK, properties().headers(Map.of("big", "x".repeat(size))), "size " + size);
        }
        parkAll(lab, 4);

        assertThat(String.join("\n", list(lab, PARKED, 1, 4)))
                .contains("its x-death headers did not fit", "are kept in its body");
        for (int look = 0; look < 3; look++) {
            assertThat(list(lab, PARKED, 1, 4))
                    .filteredOn(line -> line.matches("size \\d+: rejected .*, from other.work\\)"))
                    .hasSize(4);
        }
        replay(lab, 1, null);

        assertThat(takeAll(lab, WORK, 4))
                .map(message -> Fixtures.text(message) + "/"
                        + message.getProps().getHeaders().get("big").toString().length())
                .containsExactlyElementsOf(
                        sizes.stream().map(size -> "size " + size + "/" + size).toList());
    }

    @Test
    void aRefusedCopyStopsTheListingAndKeepsTheOriginal(Sandbox lab) throws Exception {
        lab.queues().publish("", PARKED, List.of("tea", "milk", "rice", "salt"));
        lab.queues().policy("full", PARKED, Map.of("delivery-limit", 1, "max-length", 1, "overflow", "reject-publish"));

        assertThatThrownBy(() -> list(lab, PARKED, 1, 4)).hasMessageContaining("whose copy was refused");

        awaitReady(lab, PARKED, 4);
        assertThat(lab.queues().drainTexts(PARKED)).containsExactlyInAnyOrder("tea", "milk", "rice", "salt");
    }

    @Test
    void aUserWhoMayNotPublishTakesNothing(Sandbox lab) throws Exception {
        limit(lab, 1);
        lab.queues().publish("", PARKED, List.of("tea"));
        channelOf(lab, "parked-reader");
        UserPermissions readOnly = new UserPermissions(".*", "^$", ".*"); // read, write, configure
        lab.management().updatePermissions(lab.vhost(), "parked-reader", readOnly);
        Broker reader = Broker.at(lab.url().replace("guest:guest", "parked-reader:secret"));

        assertThatThrownBy(() -> new ParkingQueue(reader, PARKED, DeliveryLimit.STRICTEST))
                .hasMessageContaining("ACCESS_REFUSED");

        assertThat(lab.queues().drain(PARKED).get(0).getEnvelope().isRedeliver())
                .isFalse();
    }

    private static boolean tellsTheLimit(Sandbox lab) {
        return lab.node().isAtLeast("4.2.5");
    }

    private static void limit(Sandbox lab, int limit) {
        lab.queues().policy("strict", PARKED, Map.of("delivery-limit", limit));
    }

    /** Through a Broker's connection, which can read headers that have outgrown the frame. */
    private static void parkAll(Sandbox lab, int count) throws Exception {
        Channel worker =
                lab.closeLater(Broker.at(lab.url()).connectPublisher("worker")).createChannel();
        for (int parked = 1; parked <= count; parked++) {
            Fixtures.rejectNext(worker, WORK, /* requeue= */ false);
            awaitReady(lab, PARKED, parked);
        }
    }

    private static List<String> replay(Sandbox lab, int limit, String id) throws Exception {
        List<String> report = new ArrayList<>();
        try (ParkingQueue queue = new ParkingQueue(Broker.at(lab.url()), PARKED, limit)) {
            Parked.replay(queue, id, report::add);
        }
        return report;
    }

    private static Channel channelOf(Sandbox lab, String user) throws Exception {
        lab.management().createUser(user, "secret".toCharArray(), List.of());
        lab.closeLater(() -> lab.management().deleteUser(user));
        lab.management().updatePermissions(lab.vhost(), user, new UserPermissions(".*", ".*", ".*"));
        ConnectionFactory factory = lab.factory();
        factory.setUsername(user);
        factory.setPassword("secret");
        return factory.newConnection().createChannel();
    }
}
