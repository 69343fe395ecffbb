package workshop.bench;

import com.rabbitmq.client.ConnectionFactory;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.SocketFactory;
import workshop.common.Broker;

/** The ways in which the client alone can write to the network. None of {@code common}'s code is on their path. */
final class Transport {
    private Transport() {}

    /** The client's default: a blocking socket, flushed after each message. */
    static ConnectionFactory socket(Broker broker) {
        ConnectionFactory ours = broker.factory();
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost(ours.getHost());
        factory.setPort(ours.getPort());
        factory.setVirtualHost(ours.getVirtualHost());
        factory.setAutomaticRecoveryEnabled(false);
        return factory;
    }

    static ConnectionFactory netty(Broker broker) {
        ConnectionFactory factory = socket(broker);
        factory.netty();
        return factory;
    }

    /** A socket for one connection, which skips each flush while its user says that more is coming. */
    static final class Merging extends SocketFactory {
        volatile boolean moreIsComing;

        @Override
        public Socket createSocket() {
            return new Socket() {
                @Override
                public OutputStream getOutputStream() throws IOException {
                    return new BufferedOutputStream(super.getOutputStream(), 16 << 10) {
                        @Override
                        public synchronized void flush() throws IOException {
                            if (!moreIsComing) {
                                super.flush();
                            }
                        }
                    };
                }
            };
        }

        @Override
        public Socket createSocket(String host, int port) {
            throw new UnsupportedOperationException("The client connects its sockets itself");
        }

        @Override
        public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
            return createSocket(host, port);
        }

        @Override
        public Socket createSocket(InetAddress host, int port) {
            return createSocket(host.getHostName(), port);
        }

        @Override
        public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
            return createSocket(host, port);
        }
    }
}
