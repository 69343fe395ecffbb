import workshop.lab.Sandbox;

/** Runs a command with RABBITMQ_URL set to a private broker, and exits with its status. */
public class WithBroker {
    public static void main(String[] command) throws Exception {
        ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
        builder.environment().put("RABBITMQ_URL", Sandbox.open(1).url());
        System.exit(builder.start().waitFor());
    }
}
