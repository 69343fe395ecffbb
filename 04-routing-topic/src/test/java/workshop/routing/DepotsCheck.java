package workshop.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.journal.Kind.BIND;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Life;
import workshop.lab.Sandbox;
import workshop.routing.exercise.Depots;

@ExerciseCheck
class DepotsCheck {
    private static final String WILDCARDS = "In a pattern, * stands for exactly one word, and # for zero or more.";

    interface Answer {
        void declare(Channel channel, List<String> regions) throws IOException;
    }

    Class<?> answer() {
        return Depots.class;
    }

    @Test
    void everyScanReachesThoseWhoWantItOrElseSupportAndTheArchive(Sandbox lab) throws Exception {
        String north = "north" + ThreadLocalRandom.current().nextInt(10, 100);
        List<String> regions = List.of(north, north + "-east", "UK", "uk");
        Routes routes = new Routes(lab, Depots.EXCHANGE);

        crashBeforeTheFirstBindingOf(lab, "", List.of());
        Answer program = new Life(lab).load(Answer.class, answer());
        declare(lab, program, List.of());
        routes.send(Stream.of("pallet.lost.west", "parcel.loaded.west", "")); // west never has a depot

        crashBeforeTheFirstBindingOf(lab, Depots.depot(north), List.of(north));
        declare(lab, program, List.of(north));
        routes.send(keys(north));

        declare(lab, program, regions.subList(1, regions.size())); // a program that does not know the first region
        routes.send(regions.stream().flatMap(DepotsCheck::keys));
        routes.send(Routes.shortKeys("parcel", "lost", "damaged", north));
        routes.send(Routes.longKeys("parcel.sent.UK...z", "a.lost...z", "a.damaged...z", "parcel.b...UK.lost.damaged"));

        Predicate<String> wanted = key -> key.matches("[\\w-]+\\.(lost|damaged)(\\..*)?");
        routes.expect(
                Depots.CLAIMS, wanted, "It wants each key whose second word is \"lost\" or \"damaged\". " + WILDCARDS);
        for (String region : regions) {
            Predicate<String> own = key -> key.matches("parcel\\.[\\w-]+\\." + region + "(\\..*)?");
            String wish = "It wants each key whose first word is \"parcel\" and whose third is \"" + region + "\". ";
            routes.expect(Depots.depot(region), own, wish + WILDCARDS);
            wanted = wanted.or(own);
        }
        for (String team : List.of(Depots.SUPPORT, Depots.ARCHIVE)) {
            routes.expect(
                    team,
                    wanted.negate(),
                    "It wants just the scans that match no binding. They go to the alternate exchange, if there is one,"
                            + " which must pass on every key.");
        }
    }

    private static Stream<String> keys(String region) {
        return Stream.of(
                        "parcel.loaded.%s",
                        "parcel.sorted.%s.dock.7",
                        "parcel.lost.%s",
                        "parcel.%s",
                        "parcel.sent.to.%s",
                        "parcels.loaded.%s",
                        "big.parcel.loaded.%s",
                        "pallet.loaded.%s",
                        "crate.damaged.%s.wet",
                        "pallet.found.%s.lost")
                .map(key -> key.formatted(region));
    }

    /** The next start must finish what this one began. The empty name stands for any queue. */
    private void crashBeforeTheFirstBindingOf(Sandbox lab, String queue, List<String> regions) throws Exception {
        Life life = new Life(lab);
        life.network().before(BIND.and(event -> event.queue().startsWith(queue)), () -> life.crash("before a binding"));
        life.run(running -> declareOn(lab, running.channel(), running.load(Answer.class, answer()), regions));
    }

    private static void declare(Sandbox lab, Answer program, List<String> regions) throws Exception {
        declareOn(lab, lab.channel(), program, regions);
        assertThat(lab.journal().events())
                .withFailMessage("The scanners find no topic exchange called %s that they may use.", Depots.EXCHANGE)
                .anyMatch(event -> event.method() instanceof AMQP.Exchange.Declare exchange
                        && exchange.getExchange().equals(Depots.EXCHANGE)
                        && exchange.getType().equals("topic")
                        && !exchange.getInternal());
        Stream<String> teams = Stream.of(Depots.CLAIMS, Depots.SUPPORT, Depots.ARCHIVE);
        Stream.concat(teams, regions.stream().map(Depots::depot))
                .forEach(queue -> assertThat(catchThrowable(() -> lab.queues().ready(queue)))
                        .withFailMessage(
                                "With the regions %s there is no queue %s. Declare it, and bind it.", regions, queue)
                        .isNull());
    }

    private static void declareOn(Sandbox lab, Channel channel, Answer program, List<String> regions) throws Exception {
        try {
            Declarations.run(lab, channel, given -> program.declare(given, regions));
        } catch (UnsupportedOperationException e) {
            throw new AssertionError("declare is not written yet. Its comment says what must hold.", e);
        }
    }
}
