import workshop.lab.Lab;
import workshop.lab.server.Postgres;

/** Runs a command with SPRING_DATASOURCE_URL set to a private PostgreSQL, and exits with its status. */
public class WithPostgres {
    public static void main(String[] command) throws Exception {
        ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
        builder.environment().put("SPRING_DATASOURCE_URL", Postgres.url(Lab.postgres().port(), "postgres"));
        System.exit(builder.start().waitFor());
    }
}
