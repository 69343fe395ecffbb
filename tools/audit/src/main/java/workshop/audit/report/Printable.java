package workshop.audit.report;

/** Makes text from a program or a message safe to print. */
public final class Printable {
    private static final int LONGEST_LINE = 500;

    private Printable() {}

    /** One line, with no password that we can recognise, and nothing that steers a terminal. */
    public static String line(String text) {
        String start = text.substring(0, Math.min(text.length(), 4 * LONGEST_LINE));
        String safe = start.replaceAll("(://[^/:\\s]*):\\S*@", "$1:***@")
                .replaceAll("(?i)((?:password|passwd|secret)\\w*[\"']?\\s*[=:]\\s*)(\"[^\"]*\"|'[^']*'|\\S+)", "$1***")
                .replace("\t", "    ")
                .replaceAll("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]", "?");
        return safe.length() > LONGEST_LINE ? safe.substring(0, LONGEST_LINE) + "..." : safe;
    }
}
