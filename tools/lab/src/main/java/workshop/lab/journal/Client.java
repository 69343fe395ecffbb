package workshop.lab.journal;

/**
 * One connection.
 *
 * @param number counts the journal's connections from 1
 * @param name the name that the client gave it, or else "connection" and its number
 * @param countsNacks whether its broker counts a {@code basicNack} toward a delivery limit, as it does before 4.3
 */
public record Client(int number, String name, String vhost, boolean countsNacks) {}
