package workshop.deadletter;

/** A message that cannot be read. Trying again will not help. */
public final class Malformed extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Malformed(String why) {
        super(why);
    }
}
