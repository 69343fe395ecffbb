package workshop.deadletter;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.impl.ContentHeaderPropertyWriter;
import java.io.IOException;

/** Properties with an id of any bytes, as clients in other languages send. The Java client writes only UTF-8. */
final class RawProperties extends AMQP.BasicProperties {
    private static final int MESSAGE_ID_FLAG = 8;

    private final byte[] id;

    RawProperties(byte... id) {
        this.id = id.clone();
    }

    @Override
    public void writePropertiesTo(ContentHeaderPropertyWriter writer) throws IOException {
        for (int flag = 0; flag < 14; flag++) {
            writer.writePresence(flag == MESSAGE_ID_FLAG);
        }
        writer.finishPresence();
        writer.writeOctet(id.length);
        for (byte each : id) {
            writer.writeOctet(each);
        }
    }
}
