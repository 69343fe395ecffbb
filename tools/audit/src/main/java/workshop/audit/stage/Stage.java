package workshop.audit.stage;

import java.util.Map;
import workshop.lab.server.Ports;

/** The port and the broker that all runs of one audit share. */
public final class Stage implements AutoCloseable {
    final FrontDoor door;
    private final Options options;
    private final Broker broker;
    private final Samples samples;

    /** Takes the port first, so that a refusal comes at once. */
    public Stage(Options options) {
        this.options = options;
        samples = new Samples(options.message());
        door = new FrontDoor(options.port());
        try {
            broker = Broker.start();
        } catch (RuntimeException e) {
            door.close();
            throw e;
        }
    }

    public Options options() {
        return options;
    }

    public Broker broker() {
        return broker;
    }

    public Samples samples() {
        return samples;
    }

    /** A run on a broker that holds nothing but the given topology. Nothing is started yet. */
    public Run newRun(Topology provided) {
        broker.reset();
        broker.declare(provided);
        return new Run(this, provided);
    }

    /** These replace the user's own values, which may name a real broker. */
    Map<String, String> environment() {
        String address = Ports.HOST + ":" + options.port();
        String url = "amqp://guest:guest@" + address;
        return Map.of(
                "RABBITMQ_URL",
                url,
                "AMQP_URL",
                url,
                "RABBITMQ_MANAGEMENT_URL",
                broker.node().managementUrl(),
                "SPRING_RABBITMQ_ADDRESSES",
                address,
                "SPRING_RABBITMQ_HOST",
                Ports.HOST,
                "SPRING_RABBITMQ_PORT",
                Integer.toString(options.port()),
                "SPRING_RABBITMQ_USERNAME",
                "guest",
                "SPRING_RABBITMQ_PASSWORD",
                "guest",
                "SPRING_RABBITMQ_VIRTUAL_HOST",
                "/",
                "SPRING_RABBITMQ_SSL_ENABLED",
                "false");
    }

    @Override
    public void close() {
        door.close();
        broker.disconnect();
    }
}
