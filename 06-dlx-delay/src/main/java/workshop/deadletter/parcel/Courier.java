package workshop.deadletter.parcel;

import java.io.IOException;

/** Another company's service, which may be busy or down. */
public interface Courier {
    void book(Parcel parcel) throws IOException;
}
