package workshop.durability;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import workshop.common.Text;
import workshop.durability.checking.Sending;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.answer.Clock;
import workshop.lab.answer.Lasting;
import workshop.lab.answer.LongText;
import workshop.lab.answer.Program;
import workshop.lab.answer.SharedMaps;

/** The exchange and the queues of 05.5, and an answer that dispatches parcels to them. */
final class Depot {
    static final String EXCHANGE = "lesson05.parcels";
    static final String LEFTOVERS = "lesson05.leftovers";

    record Parcel(String orderId, String region, String label) {
        /** All that a message shows of it. */
        String content() {
            return orderId + " with the label '" + LongText.brief(label) + "'";
        }
    }

    private final Sandbox lab;
    private final Program dispatcher;

    Depot(Sandbox lab, Class<?> answer) throws Exception {
        this.lab = lab;
        dispatcher = new Program(answer);
        lab.queues().channel().exchangeDeclare(EXCHANGE, BuiltinExchangeType.TOPIC, /* durable= */ true);
    }

    /** That many orders, each with a parcel for every region. */
    static List<Parcel> parcels(String prefix, int orders, String... regions) {
        return Ledger.ids(prefix, orders).stream()
                .flatMap(id -> Stream.of(regions).map(region -> new Parcel(id, region, "→ " + region)))
                .toList();
    }

    Clock clock() {
        return dispatcher.clock();
    }

    SharedMaps maps() {
        return dispatcher.maps();
    }

    /** If the limit is positive, the region's queue takes only that many parcels. */
    void openRegion(String region, int limit) throws Exception {
        Fixtures.declareClassic(lab, region, limit);
        lab.queues().channel().queueBind(region, EXCHANGE, "parcel." + region + ".#");
    }

    Sending dispatch(List<Parcel> parcels) throws Exception {
        return dispatch(lab.channel(), parcels);
    }

    Sending dispatch(Channel channel, List<Parcel> parcels) throws Exception {
        List<Object> its = new ArrayList<>();
        for (Parcel parcel : parcels) {
            its.add(dispatcher.create("Parcel", parcel.orderId(), parcel.region(), parcel.label()));
        }
        return Sending.startWithLateNacks(lab, lab.network().link(), () -> {
            dispatcher.call("dispatch", channel, List.copyOf(its));
            lab.journal().note("", "dispatch returns");
        });
    }

    /** Empties the queue, and fails on a message that is not as the exercise describes it. */
    List<String> contents(String queue, List<Parcel> sent) throws Exception {
        List<String> contents = new ArrayList<>();
        for (GetResponse message : lab.queues().drain(queue)) {
            String content = new Parcel(message.getProps().getMessageId(), "", Text.show(message.getBody())).content();
            assertThat(sent)
                    .withFailMessage(
                            "%s holds %s, and no parcel is like that.%n"
                                    + "The message id must be the order id, and the body the label in UTF-8. Name that charset.",
                            queue, content)
                    .anyMatch(parcel -> parcel.content().equals(content));
            Lasting.requireOfMessage("In " + queue + ", " + content, message.getProps());
            contents.add(content);
        }
        return contents;
    }
}
