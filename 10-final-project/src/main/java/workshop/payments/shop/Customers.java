package workshop.payments.shop;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Function;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Makes up orders. The same seed gives the same orders. */
public final class Customers {
    private record Flaw(String words, Function<ObjectNode, byte[]> body) {}

    private static final long MOST_CENTS = 1_000_000_000_000L;
    private static final BigInteger WRAPS_TO_500 = BigInteger.TWO.pow(64).add(BigInteger.valueOf(500));
    private static final List<String> NAMES = List.of("Café Crème", "The \"A\\B\" Shop", "東京 🐇", "Ada");
    private static final List<Flaw> FLAWS = List.of(
            new Flaw("it is not JSON", json -> ("please charge " + json.get("orderId")).getBytes(UTF_8)),
            new Flaw("its amount is 12.5", json -> bytes(json.put("amountCents", 12.5))),
            new Flaw("its amount is negative", json -> bytes(json.put("amountCents", -500))),
            new Flaw("its amount is a string", json -> bytes(json.put("amountCents", "500"))),
            new Flaw("its amount is too large", json -> bytes(json.put("amountCents", MOST_CENTS + 1))),
            new Flaw("its amount needs 65 bits", json -> bytes(json.put("amountCents", WRAPS_TO_500))),
            new Flaw("its card is a number", json -> bytes(json.put("card", 4242))),
            new Flaw("its customer is empty", json -> bytes(json.put("customer", ""))),
            new Flaw("its card is null", json -> bytes(json.putNull("card"))),
            new Flaw("it has no customer", json -> bytes(json.without("customer"))),
            new Flaw("its id has a line break", json -> bytes(json.put("orderId", id(json) + "\n"))),
            new Flaw("it is an array", json -> bytes(json.arrayNode().add(json))),
            new Flaw(
                    "it is not UTF-8",
                    json -> json.put("customer", "Crème").toString().getBytes(ISO_8859_1)));

    public static final int KINDS_OF_FLAW = FLAWS.size();

    private final Random random;
    private int orders;
    private int flawed;

    public Customers(long seed) {
        random = new Random(seed);
    }

    /** Every fifth amount is too large for 32 bits. The others are few, and so are the cards, so many orders look alike. */
    public Purchase next(Luck luck) {
        String id = "order-" + ++orders;
        long large = orders % 10 == 0 ? MOST_CENTS : 5_000_000_000L + orders;
        long amount = orders % 5 == 0 ? large : 499 + 500 * random.nextInt(2);
        String card = "tok_" + (1 + random.nextInt(2));
        String customer = NAMES.get(orders % NAMES.size());
        ObjectNode json = JsonMapper.shared().createObjectNode().put("orderId", id);
        if (orders % 3 == 0) {
            json.putObject("coupon").put("amountCents", 100); // a field that the service does not know
        }
        json.put("amountCents", amount).put("card", card).put("customer", customer);
        if (luck == Luck.INVALID) {
            Flaw flaw = FLAWS.get(flawed++ % FLAWS.size());
            return new Purchase(id, amount, card, customer, flaw.body().apply(json), luck, flaw.words());
        }
        byte[] body = (random.nextBoolean() ? json.toString() : json.toPrettyString()).getBytes(UTF_8);
        return new Purchase(id, amount, card, customer, body, luck, "");
    }

    /** Another good order, which differs from that one only by the case of its id. */
    public static Purchase inCapitals(Purchase order) {
        String id = order.id().toUpperCase(Locale.ROOT);
        byte[] body = new String(order.body(), UTF_8).replace(order.id(), id).getBytes(UTF_8);
        return new Purchase(id, order.amountCents(), order.card(), order.customer(), body, Luck.GOOD, "");
    }

    private static String id(ObjectNode json) {
        return json.path("orderId").stringValue();
    }

    private static byte[] bytes(Object json) {
        return json.toString().getBytes(UTF_8);
    }
}
