package workshop.idempotency;

import static java.nio.charset.StandardCharsets.UTF_8;
import static workshop.idempotency.Checks.thrownBy;
import static workshop.lab.Require.require;

import com.rabbitmq.client.GetResponse;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.idempotency.Checks.Downtime;
import workshop.idempotency.Checks.Moment;
import workshop.idempotency.OrderEvent.State;
import workshop.idempotency.WatchedDatabase.Hook;
import workshop.idempotency.WatchedDatabase.Race;
import workshop.idempotency.exercise.OrderDesk;
import workshop.idempotency.outbox.Outbox;
import workshop.idempotency.outbox.Relay;
import workshop.lab.Crashes;
import workshop.lab.ExerciseCheck;
import workshop.lab.Life;
import workshop.lab.Sandbox;

/** Tries a crash, a failure and a rival desk, at each statement and each commit. The relay runs after each. */
@ExerciseCheck
class OrderDeskCheck {
    private static final String LAST = "the check's own last message";

    /** What the warehouse has heard, by message id. It knows a copy with the same id for a repeat. */
    private final Map<String, String> heard = new HashMap<>();

    private final Set<String> rightEvents = ConcurrentHashMap.newKeySet();
    private Sandbox lab;
    private WatchedDatabase database;
    private ConfirmedPublisher publisher;
    private int orders;

    interface Answer {
        void place(Database database, ConfirmedPublisher publisher, String order) throws Exception;
    }

    Class<?> answer() {
        return OrderDesk.class;
    }

    @Test
    void anOrderAndItsEventExistTogetherOrNotAtAll(Sandbox lab) throws Exception {
        this.lab = lab;
        lab.queues()
                .channel()
                .queueDeclare(
                        Topology.ORDERS,
                        /* durable= */ false,
                        /* exclusive= */ true,
                        /* autoDelete= */ false,
                        Map.of());
        database = new WatchedDatabase(
                lab, Stream.concat(Shop.TABLES.stream(), Outbox.TABLES.stream()).toList());
        Broker broker = Broker.at(lab.url(lab.network()));
        publisher = lab.closeLater(new ConfirmedPublisher(broker, "the publisher"));
        Life life = new Life(lab);

        placesTwice(life);
        Crashes.atEveryMomentAndInTheRecovery(lab, this::survives);
        for (Exception failure : WatchedDatabase.failuresAndABug()) {
            Checks.atEachMoment(chosen -> failsOnce(life, chosen, failure));
        }
        Life rival = new Life(lab);
        Checks.atEachMoment(chosen -> races(life, rival, chosen));
        staysDown(life);
        meetsARefusedEvent(life);
        keepsOrdersApart(life);
        publishesNothing(life, broker);
    }

    private void placesTwice(Life life) throws Exception {
        String order = newOrder();
        places(life, order, Hook.NONE);
        expectBothOrNeither(order, /* returned= */ true, "Nothing went wrong, so it needs its event.");
        places(life, order, Hook.NONE);
        expectBothOrNeither(order, /* returned= */ true, "");
    }

    /** The relay is behind, so all of these events wait in the outbox together. */
    private void keepsOrdersApart(Life life) throws Exception {
        for (String order : Checks.LOOK_ALIKE_IDS) {
            places(life, order, Hook.NONE);
            require(
                    isSaved(order),
                    "No order is saved as \"%s\". Save and compare each id exactly as it is given: a similar id is another order.",
                    order);
        }
        for (String order : Checks.LOOK_ALIKE_IDS) {
            expectBothOrNeither(
                    order, /* returned= */ true, "Another order's event took its place, or has the same id.");
        }
    }

    /** After a crash nobody need call again, so the rule must hold at once. Here the customer then does try again. */
    private void survives(Crashes crashes) throws Exception {
        String order = newOrder();
        String why = "The order was committed, and its event died with the process. One commit must hold both.";
        crashes.run(desk -> {
            expectBothOrNeither(order, /* returned= */ false, why);
            places(desk, order, Hook.NONE);
        });
        expectBothOrNeither(order, /* returned= */ true, why);
    }

    private void failsOnce(Life life, Moment chosen, Exception failure) throws Exception {
        String order = newOrder();
        Hook failing = database.failing(chosen, eventOf(order), failure);
        boolean returned = thrownBy(() -> place(life, publisher, order, failing)) == null;
        String why = "The database failed, and the order was committed all the same. Let the exception roll it back.";
        expectBothOrNeither(order, returned, why);
        places(life, order, Hook.NONE);
        expectBothOrNeither(order, /* returned= */ true, "The first try failed, and the second wrote no event.");
    }

    private void races(Life life, Life rival, Moment chosen) throws Exception {
        String order = newOrder();
        Race race = database.new Race(chosen, eventOf(order), () -> places(rival, order, Hook.NONE));
        places(life, order, race);
        race.finish();
        expectBothOrNeither(
                order, /* returned= */ true, "Two desks placed it at once, and each left the event to the other.");
    }

    private void staysDown(Life life) throws Exception {
        String order = newOrder();
        Downtime downtime = new Downtime();
        Exception thrown = thrownBy(() -> place(life, publisher, order, moment -> {
            if (downtime.refuses()) {
                lab.journal().note(eventOf(order), "the database is down");
                throw new SQLException("the database is down", "08001");
            }
        }));
        expectBothOrNeither(order, thrown == null, "The database was down for a while. One commit must hold both.");
    }

    /** Not every broken constraint means that the order was placed before. */
    private void meetsARefusedEvent(Life life) throws Exception {
        String order = newOrder();
        lab.journal().note(eventOf(order), "a constraint on the outbox refuses new rows for a while");
        Exception thrown = database.thrownWhileRefusing("outbox", () -> place(life, publisher, order, Hook.NONE));
        expectBothOrNeither(order, thrown == null, "The outbox refused its event. Let the exception roll it back.");
    }

    private void publishesNothing(Life life, Broker broker) throws Exception {
        ConfirmedPublisher closed = new ConfirmedPublisher(broker, "a closed publisher");
        closed.close();
        String order = newOrder();
        lab.journal().note(eventOf(order), "the desk's publisher refuses every message");
        boolean returned = thrownBy(() -> place(life, closed, order, Hook.NONE)) == null;
        places(life, newOrder(), Hook.NONE); // before the relay runs, and it must leave that event alone
        expectBothOrNeither(
                order, returned, "Its publish was not confirmed. Leave the event in the outbox, for the relay.");

        String quick = newOrder();
        Hook relayIsQuick = moment -> {
            if (moment.equals("after the commit")) {
                runTheRelay();
            }
        };
        returned = thrownBy(() -> place(life, closed, quick, relayIsQuick)) == null;
        expectBothOrNeither(quick, returned, "");
    }

    private void expectBothOrNeither(String order, boolean returned, String whyUnheard) throws Exception {
        runTheRelay();
        String event = eventOf(order);
        boolean saved = isSaved(order);
        long times = heard.values().stream().filter(event::equals).count();
        require(
                saved || times == 0,
                "The warehouse heard \"%s\", but that order is not saved.%n"
                        + "A rollback cannot take back a publish, or an earlier commit. One commit must hold both.",
                event);
        require(
                saved || !returned,
                "place returned for \"%s\", but that order is not saved.%nIf it cannot be saved, let the exception out.",
                event);
        require(
                !saved || times > 0,
                "The order is saved, but the warehouse never heard \"%s\".%n%s",
                event,
                whyUnheard);
        require(
                times <= 1,
                "The warehouse heard \"%s\" under %d message ids, so it cannot tell that they are one order.%n"
                        + "Write one event, and commit it only if the insert of the order succeeds. Let the relay publish it.",
                event,
                times);
    }

    private void runTheRelay() throws Exception {
        // If the answer has run a relay of its own, let that one's lease and pauses be over.
        database.unwatched()
                .transaction(sql -> Database.update(sql, "DELETE FROM outbox_lease")
                        + Database.update(sql, "DELETE FROM outbox_retries"));
        Relay.relay(database.unwatched(), publisher, progress -> {});
        // The publisher keeps the order, so this comes behind whatever the answer did not wait for.
        publisher.publish("", Topology.ORDERS, LAST, new byte[0]).join().orThrow();
        for (GetResponse message : lab.queues().drain(Topology.ORDERS)) {
            String id = message.getProps().getMessageId();
            String text = new String(message.getBody(), UTF_8);
            require(
                    id.equals(LAST) || rightEvents.contains(text),
                    "The warehouse heard \"%s\", which is not the event of any order.%nSend the starter's event alone.",
                    text);
            String earlier = heard.putIfAbsent(id, text);
            require(
                    earlier == null || earlier.equals(text),
                    "The warehouse took \"%s\" for a repeat of \"%s\", as both have the same id.%n"
                            + "Give each event a message id of its own.",
                    text,
                    earlier);
        }
    }

    /** The database works, so the answer may throw only if another call places the same order. */
    private void places(Life life, String order, Hook hook) throws Exception {
        boolean mayThrow = isSaved(order) || hook instanceof Race;
        Exception thrown = thrownBy(() -> place(life, publisher, order, hook));
        require(
                thrown == null || mayThrow,
                "The database works, yet for \"%s\" place threw %s",
                eventOf(order),
                thrown);
    }

    private void place(Life life, ConfirmedPublisher given, String order, Hook hook) throws Exception {
        rightEvents.add(eventOf(order));
        lab.journal().note(eventOf(order), "place is called");
        life.load(Answer.class, answer()).place(database.watched(life, eventOf(order), hook), given, order);
    }

    private boolean isSaved(String order) throws SQLException {
        return database.column("SELECT id FROM orders").contains(order);
    }

    /** The quote breaks SQL that is put together from text. */
    private String newOrder() {
        return "o'hara-" + ++orders;
    }

    private static String eventOf(String order) {
        return new OrderEvent(order, State.CREATED).text();
    }
}
