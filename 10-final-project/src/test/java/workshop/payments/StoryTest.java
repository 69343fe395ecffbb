package workshop.payments;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.Narration.say;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.payments.solution.PaymentService;

/** What {@code ./workshop run 10} shows. */
@LabTest
class StoryTest {
    private static final String PROVIDER_IS_AT = "The provider is at ";

    @Test
    void aFinishedServiceMeetsFourOrders(Sandbox lab) throws Exception {
        say("The shop starts, with its payment provider. Then a finished service does.");
        Child shop = lab.launch("shop", Map.of("PROVIDER_PORT", "0"), Shop.class, "good", "declined", "lost", "Down")
                .awaitLine("Waiting until your service");
        String provider = shop.lines().stream()
                .filter(line -> line.startsWith(PROVIDER_IS_AT))
                .map(line -> line.substring(PROVIDER_IS_AT.length()))
                .findFirst()
                .orElseThrow();
        Path stopFile = lab.folder().resolve("stop");
        Map<String, String> settings = Map.of("PROVIDER_URL", provider, "STOP_FILE", stopFile.toString());
        Child service = lab.launch("service", settings, PaymentService.class);

        say("Four orders: a good one, a declined card, an answer that gets lost, and a provider that stays down.");
        shop.awaitLines("Receipt: ", 2).awaitLines("Parked: ", 2).awaitLine("gave up after");
        shop.awaitLine("Receipt: {\"orderId\":\"order-3\"").awaitLine("Reason: the provider answered 402");
        shop.ctrlC();

        say("The service is asked to stop.");
        Files.createFile(stopFile);
        service.awaitSuccess();
        assertThat(shop.count("the provider charges order-3 ")).isOne();
        say("Two were paid and two are parked. The provider was asked several times for order-3, and charged it once.");
    }
}
