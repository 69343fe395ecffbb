package workshop.lab.journal;

/**
 * One connection.
 *
 * @param number counts the journal's connections from 1
 * @param name the name that the client gave it, or else "connection" and its number
 */
public record Client(int number, String name, String vhost) {}
