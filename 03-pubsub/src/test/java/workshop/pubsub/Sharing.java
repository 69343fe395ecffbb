package workshop.pubsub;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import workshop.lab.Life;

/** Several services, one of them with two instances. Some share a process, so a static field can hide nothing. */
final class Sharing {
    static final String FIRST = "invoices-1a";

    /** Names that a lazy key would mix up: by its hash code, its digits, its case, its signs, its alphabet or its start. */
    private static final List<String> LOOKALIKES = List.of(
            "invoices-2B",
            "invoices-2a",
            "Invoices-1a",
            "invoices.1a",
            "invoices 1a",
            "invoices_1a",
            "invoices-".repeat(8) + "1",
            "invoices-".repeat(8) + "2",
            "invoices-绿",
            "invoices-红");

    private Sharing() {}

    /** The first service is running already. Returns the one with two instances, and stops the others. */
    static Service play(Checkout checkout, Service first, Function<String, Service> services) throws Exception {
        Life busyProcess = first.latest().process;
        List<Service> others = new ArrayList<>(List.of(first));
        for (String name : LOOKALIKES) {
            Service lookalike = services.apply(name);
            lookalike.startIn(busyProcess);
            others.add(lookalike);
        }
        Service email = services.apply("email");
        email.start();
        email.startIn(busyProcess);

        checkout.place(6);

        expectEachEventOnce(email, checkout);
        for (Service other : others) {
            expectEachEventOnce(other, checkout);
        }
        for (Service other : others) {
            other.stop();
        }
        return email;
    }

    private static void expectEachEventOnce(Service service, Checkout checkout) throws Exception {
        service.expectEachEventOnce(
                checkout,
                "The rest went to another service: consumers of one queue share its messages.",
                "Every queue gets a copy, so the instances of one service must share one queue.");
    }
}
