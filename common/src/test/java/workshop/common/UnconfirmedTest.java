package workshop.common;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.common.Outcome.Status.CONFIRMED;
import static workshop.common.Outcome.Status.REFUSED;
import static workshop.common.Outcome.Status.UNKNOWN;
import static workshop.common.Outcome.Status.UNROUTABLE;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Return;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import workshop.common.Outcome.Status;
import workshop.common.Unconfirmed.Message;

/** Drives the bookkeeping with events in any order. The model is what a broker would know to be true. */
class UnconfirmedTest {
    enum Kind {
        PUBLISH,
        PUBLISH_TWIN,
        SEND,
        FAIL_TO_ENCODE,
        ACK,
        NACK,
        RETURN,
        STALE_ANSWER,
        EXPIRE,
        RECONNECT,
        CLOSE_CHANNEL
    }

    record Event(Kind kind, int pick, boolean multiple) {}

    @Provide
    Arbitrary<List<Event>> histories() {
        Arbitrary<Kind> kinds = Arbitraries.frequencyOf(
                Tuple.of(3, Arbitraries.of(Kind.class)),
                Tuple.of(1, Arbitraries.just(Kind.PUBLISH)),
                Tuple.of(2, Arbitraries.just(Kind.SEND)));
        return Combinators.combine(kinds, Arbitraries.integers().between(0, 11), Arbitraries.of(false, true))
                .as(Event::new)
                .list()
                .ofMaxSize(150);
    }

    @Property(tries = 1_000, seed = "5672")
    void everyMessageEndsOnceAndWithTheOutcomeThatTheBrokerGaveIt(@ForAll("histories") List<Event> history) {
        Model model = new Model();
        history.forEach(model::apply);

        model.books.close();
        assertThat(model.books.add(message("late", 0))).isFalse();
        assertThat(model.books.isDone()).isEqualTo(model.open.isEmpty());
        model.expire(Integer.MAX_VALUE);
        assertThat(model.books.isDone()).isTrue();
    }

    @Property(tries = 500, seed = "5672")
    void whateverHappenedAHealthyChannelThenConfirmsAllThatIsLeft(@ForAll("histories") List<Event> history) {
        Model model = new Model();
        history.forEach(model::apply);

        model.loseChannel(/* byRefusal= */ false);
        for (int left = model.open.size(); left > 0; left--) {
            model.send();
            model.answer(model.wire.size(), /* multiple= */ true, /* ack= */ true);
        }

        assertThat(model.open).isEmpty();
    }

    @Property(tries = 200, seed = "5672")
    void ofABurstOnlyTheMessagesThatCloseTheChannelAreRefused(@ForAll List<Boolean> isBad) {
        Unconfirmed books = new Unconfirmed();
        List<Message> burst =
                isBad.stream().map(bad -> message(bad ? "bad" : "good", 0)).toList();
        burst.forEach(books::add);
        books.close();

        long sent = 0;
        for (int round = 0; round < 2 * burst.size(); round++) {
            boolean spoiled = false;
            for (Message next; (next = books.next()) != null; sent++) {
                spoiled |= next.properties.getMessageId().equals("bad");
            }
            if (spoiled) {
                books.channelLost("not allowed");
                sent = 0;
            } else {
                books.answered(books.channel(), sent, /* multiple= */ true, /* ack= */ true);
            }
        }

        assertThat(books.isDone()).isTrue();
        assertThat(burst.stream().map(message -> message.outcome.status()).toList())
                .isEqualTo(isBad.stream().map(bad -> bad ? REFUSED : CONFIRMED).toList());
    }

    @Example
    void aSuspectIsNotBlamedWhileAnExpiredMessageMayBeTheCause() {
        Unconfirmed books = new Unconfirmed();
        Message bad = message("bad", 1);
        Message good = message("good", 2);
        List.of(bad, good).forEach(books::add);
        books.next();
        books.next();
        books.channelLost("not allowed");

        assertThat(books.next()).isSameAs(bad);
        assertThat(books.expire(1, "slow")).containsExactly(bad);
        assertThat(books.next()).isSameAs(good);

        assertThat(books.channelLost("not allowed")).isEmpty();
    }

    private static Message message(String id, long deadline) {
        var properties = new AMQP.BasicProperties.Builder().messageId(id);
        return new Message("shop", "order", properties.build(), new byte[0], deadline);
    }

    private static final class Model {
        /** The clock overflows on the way, as {@code System.nanoTime} may. */
        private static final long START = Long.MAX_VALUE - 10;

        final Unconfirmed books = new Unconfirmed();
        /** Published and not yet settled, oldest first. */
        final List<Message> open = new ArrayList<>();
        /** What the broker got on this channel. A message's sequence number is its position, from 1. */
        final List<Message> wire = new ArrayList<>();

        final Set<Message> answered = new HashSet<>();
        final Set<Message> returned = new HashSet<>();
        final Set<Message> suspects = new HashSet<>();
        int published;

        void apply(Event event) {
            int tag = wire.isEmpty() ? 0 : wire.size() - event.pick() % wire.size();
            switch (event.kind()) {
                case PUBLISH -> publish("order " + published, event.pick());
                case PUBLISH_TWIN -> publish("twin", event.pick());
                case SEND -> send();
                case FAIL_TO_ENCODE -> failToEncode();
                case ACK -> answer(tag, event.multiple(), /* ack= */ true);
                case NACK -> answer(tag, event.multiple(), /* ack= */ false);
                case RETURN -> giveBack(tag);
                case STALE_ANSWER -> answerOnAnOldChannel(tag, event);
                case EXPIRE -> expire(published - event.pick());
                case RECONNECT -> loseChannel(/* byRefusal= */ false);
                case CLOSE_CHANNEL -> loseChannel(/* byRefusal= */ true);
            }
        }

        void publish(String id, int timeout) {
            Message message = message(id, START + published++ + timeout);
            assertThat(books.add(message)).isTrue();
            open.add(message);
        }

        /** The oldest that this channel has not had goes next, unless a suspect would have company. */
        boolean send() {
            Message oldest = open.stream()
                    .filter(each -> !wire.contains(each))
                    .findFirst()
                    .orElse(null);
            boolean mustWait = !inFlight().isEmpty()
                    && (suspects.contains(oldest) || inFlight().stream().anyMatch(suspects::contains));
            Message next = books.next();
            assertThat(next).isSameAs(mustWait ? null : oldest);
            return next != null && wire.add(next);
        }

        void failToEncode() {
            if (send()) {
                expect(books.notEncoded("odd header"), List.of(wire.remove(wire.size() - 1)), message -> REFUSED);
            }
        }

        void answer(int tag, boolean multiple, boolean ack) {
            List<Message> covered = wire.subList(multiple ? 0 : Math.max(0, tag - 1), tag);
            answered.addAll(covered);
            expect(
                    books.answered(books.channel(), tag, multiple, ack),
                    covered.stream().filter(open::contains).toList(),
                    message -> !ack ? REFUSED : returned.contains(message) ? UNROUTABLE : CONFIRMED);
        }

        /** Nothing in a return tells twins apart, so it counts against each that is on its way. */
        void giveBack(int tag) {
            if (tag > 0 && !answered.contains(wire.get(tag - 1))) {
                Message message = wire.get(tag - 1);
                books.returned(books.channel(), returnOf(message));
                wire.stream()
                        .filter(each -> each.properties.equals(message.properties))
                        .forEach(returned::add);
            }
        }

        void answerOnAnOldChannel(int tag, Event event) {
            int old = books.channel() - 1;
            wire.forEach(message -> books.returned(old, returnOf(message)));
            assertThat(books.answered(old, tag, event.multiple(), event.pick() % 2 == 0))
                    .isEmpty();
        }

        void expire(int now) {
            List<Message> overdue = open.stream()
                    .filter(message -> message.deadline - START <= now)
                    .toList();
            expect(books.expire(START + now, "slow"), overdue, message -> UNKNOWN);
        }

        void loseChannel(boolean byRefusal) {
            int old = books.channel();
            List<Message> candidates =
                    wire.stream().filter(message -> !answered.contains(message)).toList();
            List<Message> blamed = books.channelLost(byRefusal ? "not allowed" : null);
            if (!blamed.isEmpty()) {
                assertThat(byRefusal).isTrue();
                assertThat(candidates)
                        .as("nothing else can have closed the channel")
                        .hasSize(1);
                expect(blamed, candidates, message -> REFUSED);
            }
            if (byRefusal) {
                suspects.addAll(inFlight());
            }
            assertThat(books.channel()).isNotEqualTo(old);
            List.of(wire, answered, returned).forEach(Collection::clear);
        }

        private List<Message> inFlight() {
            return wire.stream().filter(open::contains).toList();
        }

        private void expect(List<Message> settled, List<Message> expected, Function<Message, Status> status) {
            assertThat(settled).containsExactlyInAnyOrderElementsOf(expected);
            for (Message message : settled) {
                assertThat(open.remove(message)).as("it had not ended before").isTrue();
                assertThat(message.outcome.status()).isEqualTo(status.apply(message));
            }
        }

        private static Return returnOf(Message message) {
            return new Return(
                    AMQP.NO_ROUTE, "", message.exchange, message.routingKey, message.properties, message.body);
        }
    }
}
