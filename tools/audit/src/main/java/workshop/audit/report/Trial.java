package workshop.audit.report;

/**
 * One line of the audit.
 *
 * @param fault its name for {@code --only}
 * @param aim "first", "middle" or "last", several of these, or empty for a fault that does not apply
 */
public record Trial(String fault, String aim, Outcome outcome) {
    @Override
    public String toString() {
        return "  %-20s %-14s %s: %s".formatted(fault, aim, outcome.status().words, outcome.detail());
    }
}
