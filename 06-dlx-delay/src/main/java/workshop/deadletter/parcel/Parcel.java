package workshop.deadletter.parcel;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import workshop.deadletter.Malformed;

/** What to ship where. Its message body is text such as "parcel 1 to Paris". */
public record Parcel(int number, String city) {
    private static final Pattern BODY = Pattern.compile("parcel (\\d{1,9}) to ([\\p{L} .'-]{1,80})");

    public static Parcel from(byte[] body) {
        Matcher parts = BODY.matcher(Malformed.requireText(body));
        if (!parts.matches()) {
            throw new Malformed("the body is not 'parcel NUMBER to CITY'");
        }
        return new Parcel(Integer.parseInt(parts.group(1)), parts.group(2));
    }

    @Override
    public String toString() {
        return "parcel " + number + " to " + city;
    }
}
