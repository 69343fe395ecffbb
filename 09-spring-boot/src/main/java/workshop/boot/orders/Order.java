package workshop.boot.orders;

import java.util.regex.Pattern;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/** The client chooses the id. So after a timeout it can send the order again, without buying twice. */
public record Order(String id, String customer, long cents) {
    private static final Pattern ID = Pattern.compile("[\\w-]{1,64}");
    private static final Pattern NAME = Pattern.compile("[^\\p{Cc}\\p{Cs}]{1,200}");

    public Order {
        Assert.isTrue(id != null && ID.matcher(id).matches(), "id must be 1 to 64 of a-z, A-Z, 0-9, - and _");
        Assert.isTrue(
                StringUtils.hasText(customer) && NAME.matcher(customer).matches(),
                "customer must be 1 to 200 printable characters");
        Assert.isTrue(cents > 0, "cents must be 1 or more");
    }
}
