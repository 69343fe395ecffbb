package workshop.durability;

import workshop.common.Problem;

/** The optional numbers that the mains take. */
public final class Arguments {
    /** The protocol's limit for a prefetch, and plenty for the other numbers. */
    public static final int MOST = 65_535;

    private Arguments() {}

    public static void atMost(int count, String[] args) {
        if (args.length > count) {
            throw new Problem("Too many arguments: " + String.join(" ", args), "give at most " + count);
        }
    }

    public static int number(String[] args, int index, String meaning, int otherwise) {
        if (index >= args.length) {
            return otherwise;
        }
        int number = args[index].matches("\\d{1,5}") ? Integer.parseInt(args[index]) : 0;
        if (number < 1 || number > MOST) {
            throw new Problem(
                    "'" + args[index] + "' will not do as " + meaning + ".",
                    "give a whole number from 1 to " + MOST + ", or leave it out for " + otherwise);
        }
        return number;
    }
}
