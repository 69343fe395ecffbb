package workshop.cli;

import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.OptionSpec;
import workshop.cli.judge.Compiler;
import workshop.common.Problem;
import workshop.lab.server.LabException;
import workshop.lab.server.Os;
import workshop.lab.server.windows.TypedArguments;

/** The entry point. Whatever stops a command from doing its job gives exit status 2. */
@Command(
        name = "${sys:workshop.launcher}",
        description = "Learn RabbitMQ: run it, break it, count what was lost, fix it.",
        footer = "%nStart with: ${sys:workshop.launcher} run 01",
        subcommands = {
            Run.class,
            Up.class,
            Watch.class,
            Check.class,
            Hint.class,
            ListExercises.class,
            Restart.class,
            Reset.class,
            Migrate.class,
            Doctor.class,
            Audit.class,
            Tool.Chaos.class,
            Tool.Bench.class,
            Gate.class,
            CommandLine.HelpCommand.class
        })
public final class Workshop {
    static final int COULD_NOT_RUN = 2;

    public static void main(String[] given) {
        // Only a program's arguments can hold any text, and they come third or later.
        String[] args = Os.WINDOWS && given.length > 2 ? TypedArguments.orElse(given) : given;
        System.setOut(PlainSigns.ifNeeded(System.out, Terminal.charset()));
        System.exit(execute(args));
    }

    /** Returns the exit status. */
    static int execute(String... args) {
        System.setProperty("workshop.launcher", Os.LAUNCHER); // for the annotations, which take only constants
        CommandLine commands = new CommandLine(new Workshop())
                .setExpandAtFiles(false)
                .setSubcommandsCaseInsensitive(true)
                .setUsageHelpWidth(100)
                .setColorScheme(CommandLine.Help.defaultColorScheme(
                        Terminal.COLOUR ? CommandLine.Help.Ansi.ON : CommandLine.Help.Ansi.OFF))
                .setExecutionExceptionHandler((e, command, parsed) -> {
                    if (e instanceof Problem || e instanceof LabException || e instanceof Compiler.Failure) {
                        System.err.println(e.getMessage());
                    } else {
                        e.printStackTrace(command.getErr());
                    }
                    return COULD_NOT_RUN;
                });
        commands.getCommandSpec().addOption(helpOption());
        // What follows "run LESSON", an audited program or a tool's name, --help included, is for that program to read.
        commands.getSubcommands().forEach((name, command) -> {
            command.setStopAtPositional(command.getCommand() instanceof Run || command.getCommand() instanceof Audit);
            if (command.getCommand() instanceof Tool) {
                command.setStopAtUnmatched(true);
            } else if (!name.equals("help")) {
                command.getCommandSpec().addOption(helpOption());
            }
        });
        return commands.execute(args.length == 0 ? new String[] {"--help"} : args);
    }

    private static OptionSpec helpOption() {
        return OptionSpec.builder("-h", "--help")
                .usageHelp(true)
                .description("Show this help.")
                .build();
    }
}
