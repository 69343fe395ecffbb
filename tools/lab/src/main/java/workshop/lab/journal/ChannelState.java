package workshop.lab.journal;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import workshop.lab.journal.Unsettled.Run;

/** Follows one channel, so that each confirm finds its publish, each ack its delivery, and each delivery its queue. */
final class ChannelState {
    private record Source(String queue, boolean autoAck) {}

    private static final Source UNKNOWN = new Source("", /* autoAck= */ false);
    private static final Map<String, Kind> PLAIN_REQUESTS = Map.of(
            "exchange.declare", Kind.DECLARE_EXCHANGE,
            "exchange.delete", Kind.DELETE,
            "exchange.bind", Kind.BIND,
            "exchange.unbind", Kind.UNBIND,
            "basic.qos", Kind.PREFETCH,
            "channel.close", Kind.CLOSE_CHANNEL,
            "tx.commit", Kind.COMMIT);

    private final int number;
    private final Unsettled unconfirmed = new Unsettled();
    private final Unsettled unacked = new Unsettled();
    private final Map<String, Source> consumers = new HashMap<>();
    /** Each {@code basicGet}, and each consumer that RabbitMQ is to name, until the answer comes. */
    private final Deque<Source> unanswered = new ArrayDeque<>();

    private AMQP.Queue.@Nullable Declare namelessQueue;
    private String lastDeclaredQueue = "";
    private boolean numbersPublishes;
    private long publishes;

    ChannelState(int number) {
        this.number = number;
    }

    List<Event> interpret(Command command, boolean fromClient) {
        return fromClient ? request(command.method(), command.message()) : reply(command.method(), command.message());
    }

    /** The channel has ended, or has asked for all its deliveries again. */
    List<Event> takeBackDeliveries() {
        return settle(Kind.REQUEUE, null, unacked.takeAll());
    }

    /** An ack or a reject was swallowed. */
    void unsettle(Event event) {
        if (event.settles != null) {
            unacked.put(event.settles);
        }
    }

    private List<Event> request(Method method, @Nullable Message message) {
        if (method instanceof AMQP.Basic.Publish) {
            Event publish = event(Kind.PUBLISH, method, "", message);
            if (numbersPublishes) {
                unconfirmed.add(++publishes, publish);
            }
            return List.of(publish);
        } else if (method instanceof AMQP.Basic.Ack ack) {
            return settleDeliveries(Kind.ACK, method, ack.getDeliveryTag(), ack.getMultiple());
        } else if (method instanceof AMQP.Basic.Nack nack) {
            return settleDeliveries(Kind.REJECT, method, nack.getDeliveryTag(), nack.getMultiple());
        } else if (method instanceof AMQP.Basic.Reject reject) {
            return settleDeliveries(Kind.REJECT, method, reject.getDeliveryTag(), /* multiple= */ false);
        } else if (method instanceof AMQP.Basic.Get get) {
            unanswered.add(new Source(orLastDeclared(get.getQueue()), get.getNoAck()));
            return one(Kind.GET, method, orLastDeclared(get.getQueue()));
        } else if (method instanceof AMQP.Basic.Consume consume) {
            Source source = new Source(orLastDeclared(consume.getQueue()), consume.getNoAck());
            if (consume.getConsumerTag().isEmpty()) {
                unanswered.add(source);
            } else {
                consumers.put(consume.getConsumerTag(), source);
            }
            return one(Kind.CONSUME, method, source.queue());
        } else if (method instanceof AMQP.Basic.Cancel cancel) {
            return cancelled(cancel);
        } else if (method instanceof AMQP.Confirm.Select || method instanceof AMQP.Tx.Select) {
            numbersPublishes = true;
            return one(method instanceof AMQP.Tx.Select ? Kind.TRANSACTION_MODE : Kind.CONFIRM_MODE, method, "");
        } else if (method instanceof AMQP.Tx.Rollback) {
            unconfirmed.takeAll();
            return one(Kind.ROLLBACK, method, "");
        } else if (method instanceof AMQP.Channel.Open) {
            startAfresh();
            return one(Kind.OPEN_CHANNEL, method, "");
        }
        return setUp(method);
    }

    private List<Event> setUp(Method method) {
        if (method instanceof AMQP.Queue.Declare declare) {
            if (declare.getQueue().isEmpty()) {
                namelessQueue = declare; // its event waits for the name
                return List.of();
            }
            lastDeclaredQueue = declare.getQueue();
            return one(Kind.DECLARE_QUEUE, method, lastDeclaredQueue);
        } else if (method instanceof AMQP.Queue.Bind bind) {
            return one(Kind.BIND, method, orLastDeclared(bind.getQueue()));
        } else if (method instanceof AMQP.Queue.Unbind unbind) {
            return one(Kind.UNBIND, method, orLastDeclared(unbind.getQueue()));
        } else if (method instanceof AMQP.Queue.Purge purge) {
            return one(Kind.PURGE, method, orLastDeclared(purge.getQueue()));
        } else if (method instanceof AMQP.Queue.Delete delete) {
            return one(Kind.DELETE, method, orLastDeclared(delete.getQueue()));
        }
        Kind kind = PLAIN_REQUESTS.get(method.protocolMethodName());
        return kind == null ? List.of() : one(kind, method, "");
    }

    private List<Event> reply(Method method, @Nullable Message message) {
        if (method instanceof AMQP.Basic.Ack ack) {
            return settle(Kind.CONFIRM, method, unconfirmed.take(ack.getDeliveryTag(), ack.getMultiple()));
        } else if (method instanceof AMQP.Basic.Nack nack) {
            return settle(Kind.NACK, method, unconfirmed.take(nack.getDeliveryTag(), nack.getMultiple()));
        } else if (method instanceof AMQP.Tx.CommitOk) {
            return settle(Kind.CONFIRM, method, unconfirmed.takeAll());
        } else if (method instanceof AMQP.Basic.Deliver deliver) {
            Source source = consumers.getOrDefault(deliver.getConsumerTag(), UNKNOWN);
            return delivered(event(Kind.DELIVER, method, source.queue(), message), deliver.getDeliveryTag(), source);
        } else if (method instanceof AMQP.Basic.GetOk got) {
            Source source = answered();
            return delivered(event(Kind.DELIVER, method, source.queue(), message), got.getDeliveryTag(), source);
        } else if (method instanceof AMQP.Basic.Return) {
            return List.of(event(Kind.RETURN, method, "", message));
        } else if (method instanceof AMQP.Basic.Cancel cancel) {
            return cancelled(cancel);
        } else if (method instanceof AMQP.Queue.DeclareOk declared && namelessQueue != null) {
            lastDeclaredQueue = declared.getQueue();
            List<Event> events = one(Kind.DECLARE_QUEUE, namelessQueue, lastDeclaredQueue);
            namelessQueue = null;
            return events;
        } else if (method instanceof AMQP.Channel.Close) {
            List<Event> events = new ArrayList<>(one(Kind.CLOSE_CHANNEL, method, ""));
            events.addAll(takeBackDeliveries());
            return events;
        } else if (method instanceof AMQP.Channel.CloseOk || method instanceof AMQP.Basic.RecoverOk) {
            return takeBackDeliveries();
        } else if (method instanceof AMQP.Basic.ConsumeOk ok) {
            consumers.computeIfAbsent(ok.getConsumerTag(), tag -> answered());
        } else if (method instanceof AMQP.Basic.CancelOk ok) {
            consumers.remove(ok.getConsumerTag());
        } else if (method instanceof AMQP.Basic.GetEmpty) {
            unanswered.poll();
        }
        return List.of();
    }

    /** A closed channel's number may be used again. */
    private void startAfresh() {
        unconfirmed.takeAll();
        consumers.clear();
        unanswered.clear();
        namelessQueue = null;
        numbersPublishes = false;
        publishes = 0;
    }

    private List<Event> delivered(Event delivery, long tag, Source source) {
        if (source.autoAck()) {
            return List.of(delivery, settling(Kind.ACK, null, new Run(tag, tag, delivery)));
        }
        unacked.add(tag, delivery);
        return List.of(delivery);
    }

    private List<Event> settleDeliveries(Kind kind, Method method, long tag, boolean multiple) {
        List<Run> covered = unacked.take(tag, multiple);
        return settle(kind, method, covered.isEmpty() ? List.of(new Run(tag, tag - 1, null)) : covered);
    }

    private List<Event> settle(Kind kind, @Nullable Method method, List<Run> covered) {
        List<Event> events = new ArrayList<>(covered.size());
        covered.forEach(run -> events.add(settling(kind, method, run)));
        return events;
    }

    private Event settling(Kind kind, @Nullable Method method, Run run) {
        Event event = event(kind, method, "", null);
        event.settles = run;
        return event;
    }

    private List<Event> cancelled(AMQP.Basic.Cancel cancel) {
        return one(
                Kind.CANCEL,
                cancel,
                consumers.getOrDefault(cancel.getConsumerTag(), UNKNOWN).queue());
    }

    private Source answered() {
        return unanswered.isEmpty() ? UNKNOWN : unanswered.remove();
    }

    /** In AMQP, an empty name means the queue that this channel declared last. */
    private String orLastDeclared(String queue) {
        return queue.isEmpty() ? lastDeclaredQueue : queue;
    }

    private List<Event> one(Kind kind, Method method, String queue) {
        return List.of(event(kind, method, queue, null));
    }

    private Event event(Kind kind, @Nullable Method method, String queue, @Nullable Message message) {
        Event event = new Event(kind);
        event.channel = number;
        event.method = method;
        event.queue = queue;
        event.message = message;
        return event;
    }
}
