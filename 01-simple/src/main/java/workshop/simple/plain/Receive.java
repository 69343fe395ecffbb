package workshop.simple.plain;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Prints each message until Ctrl-C. */
public final class Receive {
    public static void main(String[] args) throws Exception {
        try (Connection connection = Rabbit.connect(Rabbit.URL)) {
            CompletableFuture<String> stopped = receive(connection, Receive::print);
            System.out.println("Waiting for messages. Ctrl-C stops.");
            throw new IOException("The deliveries stopped: " + stopped.get()); // get() waits until they do
        }
    }

    /** Returns at once. The future completes, with the reason, when no more messages will come. */
    public static CompletableFuture<String> receive(Connection connection, Consumer<byte[]> work) throws IOException {
        Channel channel = connection.createChannel();
        Rabbit.declareQueue(channel);
        channel.basicQos(1);
        CompletableFuture<String> stopped = new CompletableFuture<>();
        channel.basicConsume(
                Rabbit.QUEUE,
                /* autoAck= */ false,
                (consumerTag, delivery) -> {
                    work.accept(delivery.getBody());
                    channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
                },
                consumerTag -> stopped.complete("the queue was deleted"),
                (consumerTag, signal) -> stopped.complete(signal.getMessage()));
        return stopped;
    }

    private static void print(byte[] body) {
        System.out.print("Received: ");
        System.out.writeBytes(body); // as they are, so bytes that are not text stay whole too
        System.out.println();
        if (System.out.checkError()) { // printing never throws by itself
            throw new IllegalStateException("Could not print the message");
        }
    }

    private Receive() {}
}
