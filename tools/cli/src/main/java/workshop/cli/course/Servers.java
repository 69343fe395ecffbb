package workshop.cli.course;

/** The servers that a story or a check uses. They boot while it compiles, and before its time starts. */
public record Servers(int nodes, boolean redis, boolean postgres) {
    /** Reads what {@link #encode} wrote. */
    public static Servers decode(String text) {
        return new Servers(Integer.parseInt(text.substring(0, 1)), text.contains("redis"), text.contains("postgres"));
    }

    public String encode() {
        return nodes + (redis ? "+redis" : "") + (postgres ? "+postgres" : "");
    }

    @Override
    public String toString() {
        return (nodes == 0
                        ? "the checks"
                        : nodes == 1 ? "a private RabbitMQ" : "a private cluster of " + nodes + " nodes")
                + (redis ? " and Redis" : "")
                + (postgres ? " and PostgreSQL" : "");
    }
}
