package workshop.lab;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.impl.AMQImpl;
import com.rabbitmq.client.impl.Frame;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import workshop.lab.journal.Journal;
import workshop.lab.server.Ports;

class MillionTest {
    /** The worst case for a link: a million publishes wait for confirms that never come, since nothing answers them. */
    static final class Flood {
        public static void main(String[] args) throws IOException {
            Journal journal = new Journal();
            try (ServerSocket sink = LinkTest.listen();
                    Link link = new Link(sink.getLocalPort(), journal);
                    Socket sender = Ports.connect(link.port());
                    Socket receiver = sink.accept()) {
                byte[] hundred = hundredPublishes();
                pass(start(), sender, receiver);
                for (int round = 0; round < 10_000; round++) {
                    pass(hundred, sender, receiver);
                }
            }
            System.out.println(journal.count(PUBLISH) + " published");
        }

        private static void pass(byte[] bytes, Socket sender, Socket receiver) throws IOException {
            sender.getOutputStream().write(bytes);
            receiver.getInputStream().skipNBytes(bytes.length);
        }

        private static byte[] start() throws IOException {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            bytes.write("AMQP\0\0\11\1".getBytes(ISO_8859_1));
            new AMQImpl.Confirm.Select(/* nowait= */ true).toFrame(1).writeTo(new DataOutputStream(bytes));
            return bytes.toByteArray();
        }

        private static byte[] hundredPublishes() throws IOException {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            DataOutputStream out = new DataOutputStream(bytes);
            for (int number = 0; number < 100; number++) {
                new AMQImpl.Basic.Publish(0, "", "orders", false, false)
                        .toFrame(1)
                        .writeTo(out);
                new AMQP.BasicProperties().toFrame(1, 16).writeTo(out);
                Frame.fromBodyFragment(1, ByteBuffer.allocate(16), 0, 16).writeTo(out);
            }
            return bytes.toByteArray();
        }
    }

    @Test
    void aMillionMessagesThroughALinkFitInASmallHeap() {
        List<String> smallHeap = List.of("-Xmx32m", "-XX:+ExitOnOutOfMemoryError");
        List<String> command = Child.javaCommand(Flood.class, smallHeap, List.of());

        try (Child flood = new Child("flood", command, Map.of(), Path.of("."))) {
            assertThat(flood.awaitSuccess().lines()).contains("1000000 published");
        }
    }
}
