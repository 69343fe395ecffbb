package workshop.chaos;

import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import workshop.lab.Sandbox;
import workshop.lab.server.LabException;

/** The command line of the chaos run. */
@Command(
        name = "${sys:workshop.launcher:-./workshop} chaos",
        description = "Sends orders through a private three-node cluster while nodes, links and consumers fail.",
        footer = "%nExit status: 0 nothing lost and nothing applied twice, 1 otherwise, 2 could not run.",
        showDefaultValues = true,
        sortOptions = false)
public final class Chaos implements Callable<Integer> {
    private static final int MAX_ORDERS = 10_000_000;
    private static final int MAX_FAULTS = 1_000;

    @Option(names = "--orders", paramLabel = "N", description = "How many orders to send.", converter = Count.class)
    int orders = 100_000;

    @Option(names = "--faults", paramLabel = "N", description = "How many faults to cause.", converter = Count.class)
    int faults = 24;

    @Option(names = "--seed", paramLabel = "N", description = "The same seed gives the same schedule.")
    long seed = 1;

    @Option(names = "--naive", description = "Run the usual tutorial code instead: no confirms, automatic acks.")
    boolean naive;

    @Option(names = "--json", description = "Print the result as one JSON object.")
    boolean json;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it
    CommandSpec spec;

    /** Takes 100,000 and 100_000 too. */
    static final class Count implements CommandLine.ITypeConverter<Integer> {
        @Override
        public Integer convert(String typed) {
            if (!typed.strip().matches("\\d{1,9}|\\d{1,3}([,_]\\d{3}){1,2}")) {
                throw new CommandLine.TypeConversionException("'" + typed + "' is not a whole number below a billion");
            }
            return Integer.valueOf(typed.replaceAll("\\D", ""));
        }
    }

    public static void main(String[] args) {
        System.exit(new CommandLine(new Chaos())
                .setExecutionExceptionHandler((e, command, parsed) -> {
                    command.getErr().println(e instanceof LabException ? e.getMessage() : "The run broke down: " + e);
                    return 2;
                })
                .execute(args));
    }

    @Override
    public Integer call() throws Exception {
        if (faults < 1 || faults > MAX_FAULTS || orders < 10 * faults || orders > MAX_ORDERS) {
            throw new ParameterException(
                    spec.commandLine(),
                    "--faults takes 1 to " + MAX_FAULTS + ", and --orders from 10 for each fault (here " + 10L * faults
                            + ") to " + MAX_ORDERS + ".");
        }
        System.err.println("Starting a private cluster of 3 nodes, and Redis ...");
        try (Sandbox lab = Sandbox.open(3)) {
            Result result = new Experiment(lab, naive, orders, System.err::println).run(Slot.schedule(seed, faults));
            System.out.println(json ? result.json() : result.text());
            return result.ledger().isExact() ? 0 : 1;
        }
    }
}
