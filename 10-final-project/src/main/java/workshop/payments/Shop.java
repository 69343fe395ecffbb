package workshop.payments;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.net.BindException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import workshop.common.Broker;
import workshop.common.Problem;
import workshop.common.Program;
import workshop.common.Text;
import workshop.payments.shop.Books;
import workshop.payments.shop.Customers;
import workshop.payments.shop.Desk;
import workshop.payments.shop.Luck;
import workshop.payments.shop.ProviderServer;
import workshop.payments.shop.Purchase;

/**
 * The rest of the shop, to try your service by hand. It runs the provider, places an order each second, and prints what
 * comes back. Its arguments are the kinds of order to place in turn, such as {@code good declined flaky}.
 */
public final class Shop {
    private static final Duration PACE = Duration.ofSeconds(1);

    private Shop() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            List<Luck> kinds = args.length == 0
                    ? List.of(Luck.GOOD)
                    : Stream.of(args).map(Shop::kind).toList();
            Books books = new Books();
            try (ProviderServer provider = startProvider(books)) {
                System.out.println("The provider is at " + provider.url());
                if (awaitTheService(broker)) {
                    placeOrders(broker, books, kinds);
                }
            }
        });
    }

    private static void placeOrders(Broker broker, Books books, List<Luck> kinds) throws IOException {
        Customers customers = new Customers(/* seed= */ 1);
        try (Desk desk = new Desk(broker, Shop::showReceipt, Shop::showParked)) {
            int placed = 0;
            do {
                Purchase order = customers.next(kinds.get(placed++ % kinds.size()));
                books.expect(order);
                System.out.println("Placing " + order + " (" + name(order.luck()) + ")");
                desk.place(order, order.id()).join().orThrow();
            } while (Program.stillRunningAfter(PACE));
        }
    }

    private static void showReceipt(Delivery receipt) {
        System.out.println("Receipt: " + Text.show(receipt.getBody()));
    }

    private static void showParked(Delivery order) {
        String body = Text.show(order.getBody()).replaceAll("\\s+", " ");
        System.out.println("Parked: " + body + " Reason: " + Desk.reasonOf(order));
    }

    /** False if Ctrl-C came first. */
    private static boolean awaitTheService(Broker broker) throws IOException, TimeoutException {
        try (Connection connection = broker.connectPublisher("shop")) {
            for (int looks = 0; !hasTopology(connection); looks++) {
                if (looks == 0) {
                    System.out.println("Waiting until your service has declared its queues and its exchange ...");
                }
                if (!Program.stillRunningAfter(PACE.dividedBy(4))) {
                    return false;
                }
            }
            return true;
        }
    }

    private static boolean hasTopology(Connection connection) throws IOException, TimeoutException {
        Channel channel = connection.createChannel();
        try {
            channel.exchangeDeclarePassive(Desk.RECEIPTS);
            channel.queueDeclarePassive(Desk.PARKED);
            channel.queueDeclarePassive(Desk.ORDERS);
        } catch (IOException missing) {
            return false; // RabbitMQ has closed the channel
        }
        channel.close();
        return true;
    }

    private static ProviderServer startProvider(Books books) throws IOException {
        String port = System.getenv().getOrDefault("PROVIDER_PORT", "8010").strip();
        if (!port.matches("\\d{1,5}") || Integer.parseInt(port) > 65_535) {
            throw new Problem(
                    "PROVIDER_PORT is '" + port + "'.", "set it to a port from 1 to 65535, or to 0 for any free one");
        }
        try {
            return new ProviderServer(Integer.parseInt(port), books, entry -> System.out.println("  " + entry));
        } catch (BindException e) {
            throw new Problem(
                    "Port " + port + " is in use, so the provider cannot start.",
                    "stop the other Shop, or set PROVIDER_PORT here and PROVIDER_URL for your service",
                    e);
        }
    }

    private static Luck kind(String typed) {
        return Stream.of(Luck.values())
                .filter(luck -> luck.name().equalsIgnoreCase(typed))
                .findFirst()
                .orElseThrow(() -> new Problem(
                        "There is no kind of order called '" + typed + "'.",
                        "choose from "
                                + Stream.of(Luck.values()).map(Shop::name).toList()));
    }

    private static String name(Luck luck) {
        return luck.name().toLowerCase(Locale.ROOT);
    }
}
