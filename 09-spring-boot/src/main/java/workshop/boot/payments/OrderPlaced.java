package workshop.boot.payments;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/** The fields of the event that Payments needs. Orders may add others at any time. */
@JsonIgnoreProperties(ignoreUnknown = true)
public record OrderPlaced(String orderId, String customer, long cents) {
    /** Short enough for any index of PostgreSQL. */
    private static final Pattern PRINTABLE = Pattern.compile("[^\\p{Cc}\\p{Cs}]{1,500}");

    public OrderPlaced {
        Assert.isTrue(isName(orderId), "orderId is missing or is not 1 to 500 printable characters");
        Assert.isTrue(isName(customer), "customer is missing or is not 1 to 500 printable characters");
        Assert.isTrue(cents > 0, "cents must be 1 or more");
    }

    private static boolean isName(@Nullable String text) {
        return StringUtils.hasText(text) && PRINTABLE.matcher(text).matches();
    }
}
