package workshop.boot.orders;

import io.micrometer.tracing.Span;
import io.micrometer.tracing.TraceContext;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.propagation.Propagator;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.stereotype.Component;

/** Carries a trace across the outbox. The relay has its own thread, so the request's trace must travel in the row. */
@Component
class Traces {
    private static final String TRACEPARENT = "traceparent";

    private final Tracer tracer;
    private final Propagator propagator;

    Traces(Tracer tracer, Propagator propagator) {
        this.tracer = tracer;
        this.propagator = propagator;
    }

    /** The trace of this thread, as the text of a W3C {@code traceparent} header. */
    @Nullable
    String current() {
        Map<String, String> headers = new HashMap<>();
        TraceContext context = tracer.currentTraceContext().context();
        if (context != null) {
            propagator.inject(context, headers, (ignored, name, value) -> headers.put(name, value));
        }
        return headers.get(TRACEPARENT);
    }

    /** Starts a span in the stored trace, and writes it into the message. The caller ends it. */
    Span startPublish(@Nullable String traceparent, MessageProperties message) {
        Span span = propagator
                .extract(message, (ignored, name) -> name.equals(TRACEPARENT) ? traceparent : null)
                .name("outbox publish")
                .kind(Span.Kind.PRODUCER)
                .start();
        propagator.inject(span.context(), message, (ignored, name, value) -> message.setHeader(name, value));
        return span;
    }
}
