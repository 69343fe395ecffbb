package workshop.lab.server;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.rabbitmq.http.client.Client;
import com.rabbitmq.http.client.ClientParameters;
import com.rabbitmq.http.client.HttpException;
import com.rabbitmq.http.client.HttpLayer;
import com.rabbitmq.http.client.JdkHttpClientHttpLayer;
import com.rabbitmq.http.client.ParameterizedTypeReference;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;

/** The tools' client for RabbitMQ's management API. No call waits for ever, wherever the server falls silent. */
public final class Management {
    private Management() {}

    /**
     * A client that logs in as that user.
     *
     * @param url such as {@code http://localhost:15672}
     * @param limit for one whole call. After it, the call throws an {@link HttpException} whose {@code isTimeout()} is true.
     */
    public static Client client(String url, String user, String password, Duration limit) {
        String login = JdkHttpClientHttpLayer.authorization(user, password);
        HttpLayer.HttpLayerFactory http = JdkHttpClientHttpLayer.configure()
                .requestBuilderConsumer(request -> request.setHeader("Authorization", login))
                .create();
        try {
            return new Client(new ClientParameters()
                    .url(url + "/api/")
                    .username(user)
                    .password(password)
                    .httpLayerFactory(parameters -> new Limited(http.create(parameters), limit)));
        } catch (MalformedURLException | URISyntaxException e) {
            throw new IllegalArgumentException("The address of the management API is not a URL.", e);
        }
    }

    /** The JDK's own timeout ends with the headers of an answer. This one covers its body too. */
    private record Limited(HttpLayer http, Duration limit) implements HttpLayer {
        @Override
        public <T> T get(URI uri, Class<T> type) {
            return inTime(() -> http.get(uri, type));
        }

        @Override
        public <T> T get(URI uri, ParameterizedTypeReference<T> type) {
            return inTime(() -> http.get(uri, type));
        }

        @Override
        public <T> T post(URI uri, Object body, Class<T> type) {
            return inTime(() -> http.post(uri, body, type));
        }

        @Override
        public void put(URI uri, Object body) {
            inTime(Executors.callable(() -> http.put(uri, body)));
        }

        @Override
        public void delete(URI uri, Map<String, String> headers) {
            inTime(Executors.callable(() -> http.delete(uri, headers)));
        }

        private <T> T inTime(Callable<T> request) {
            FutureTask<T> call = new FutureTask<>(request);
            Thread thread = new Thread(call, "management");
            thread.setDaemon(true);
            thread.start();
            try {
                return call.get(limit.toMillis(), MILLISECONDS);
            } catch (ExecutionException e) {
                throw e.getCause() instanceof RuntimeException failure ? failure : new HttpException(e);
            } catch (TimeoutException e) {
                throw new HttpException(new HttpTimeoutException("no whole answer within " + limit.toMillis() + " ms"));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new HttpException(e);
            } finally {
                call.cancel(/* mayInterruptIfRunning= */ true);
            }
        }
    }
}
