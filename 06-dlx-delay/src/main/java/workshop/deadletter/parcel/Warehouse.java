package workshop.deadletter.parcel;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Connection;
import java.util.List;
import java.util.UUID;
import workshop.common.ConfirmedPublisher;
import workshop.common.Program;
import workshop.deadletter.Topology;

/** Sends each argument as a parcel to ship, or four samples. */
public final class Warehouse {
    private static final List<String> SAMPLES =
            List.of("parcel 1 to Lima", "parcel 2 to Oslo", "<parcel 3/>", "parcel 4 to Paris");

    private Warehouse() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Connection connection = broker.connectPublisher("lesson06 topology");
                    ConfirmedPublisher publisher = new ConfirmedPublisher(broker, "lesson06 warehouse")) {
                Topology.SHOP.declare(connection.createChannel());
                for (String text : args.length == 0 ? SAMPLES : List.of(args)) {
                    String id = UUID.randomUUID().toString();
                    publisher
                            .publish("", Topology.SHIPMENTS, id, text.getBytes(UTF_8))
                            .join()
                            .orThrow();
                    System.out.println("Sent: " + text);
                }
            }
        });
    }
}
