package workshop.audit.learn;

import static workshop.lab.journal.Kind.CLOSE_CHANNEL;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.AMQP;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import workshop.audit.stage.Messages;
import workshop.audit.stage.Queue;
import workshop.audit.stage.Run;
import workshop.audit.stage.Topology;
import workshop.lab.journal.Event;
import workshop.lab.journal.Message;

/** Makes up the queues and exchanges that a program expects someone else to declare. */
final class StandIns {
    private static final Pattern MISSING = Pattern.compile("no (queue|exchange) '(.*)' in vhost");
    private static final int MOST_DESTINATIONS = 100;

    private StandIns() {}

    /** Adds what RabbitMQ said it does not have, unless the program then declared it. Says whether there was any. */
    static boolean addMissing(Run run, Topology provided) {
        Topology known = run.topology();
        boolean added = false;
        for (Event event : run.log().all(CLOSE_CHANNEL)) {
            Matcher missing =
                    MISSING.matcher(event.method() instanceof AMQP.Channel.Close close ? close.getReplyText() : "");
            if (!missing.find() || missing.group(2).startsWith("amq.")) {
                continue;
            }
            String name = missing.group(2);
            if (missing.group(1).equals("queue") && known.queue(name).isEmpty()) {
                provided.add(Queue.standIn(name));
                added = true;
            } else if (missing.group(1).equals("exchange") && !known.hasExchange(name)) {
                provided.addExchange(name);
                added = true;
            }
        }
        return added;
    }

    /** Adds a queue for each destination that leads nowhere. Says whether there was any. */
    static boolean addReceivers(Run run, Topology provided) {
        Topology known = run.topology();
        Set<String> added = new HashSet<>();
        for (Event publish : run.log().all(PUBLISH)) {
            Message message = Messages.of(publish);
            boolean leadsNowhere = known.queuesBehind(message).isEmpty();
            if (leadsNowhere && added.size() < MOST_DESTINATIONS && addReceiver(message, known, provided)) {
                added.add(message.exchange() + " " + message.routingKey());
            }
        }
        return !added.isEmpty();
    }

    private static boolean addReceiver(Message message, Topology known, Topology provided) {
        String exchange = message.exchange();
        String key = message.routingKey();
        if (exchange.isEmpty()) {
            if (key.isEmpty() || key.startsWith("amq.")) {
                return false;
            }
            provided.add(Queue.standIn(key));
            return true;
        }
        String type = known.typeOf(exchange);
        if (type.isEmpty()) {
            return false;
        }
        String queue = "audit.behind." + exchange;
        provided.addExchangeFrom(known, exchange);
        provided.add(Queue.standIn(queue));
        provided.bind(exchange, queue, /* toQueue= */ true, type.equals("direct") ? key : "#", null);
        return true;
    }
}
