import workshop.lab.Sandbox;

/** Runs a command with RABBITMQ_URL set to a private broker, and exits with its status. */
public class WithBroker {
    public static void main(String[] command) throws Exception {
        ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
        Sandbox lab = Sandbox.open(1);
        builder.environment().put("RABBITMQ_URL", lab.url());
        builder.environment().put("RABBITMQ_MANAGEMENT_URL", lab.node().managementUrl());
        System.exit(builder.start().waitFor());
    }
}
