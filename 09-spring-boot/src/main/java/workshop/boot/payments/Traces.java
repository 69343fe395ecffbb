package workshop.boot.payments;

import io.micrometer.tracing.Span;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.propagation.Propagator;
import java.util.Map;
import org.springframework.amqp.core.Message;
import org.springframework.stereotype.Component;

/** Continues a message's trace. Spring does that only for a listener that takes one message at a time. */
@Component
class Traces {
    private final Tracer tracer;
    private final Propagator propagator;

    Traces(Tracer tracer, Propagator propagator) {
        this.tracer = tracer;
        this.propagator = propagator;
    }

    /** Runs the work in a new span. What it logs carries the trace id. */
    void inSpan(String name, Message message, Runnable work) {
        Map<String, ?> headers = message.getMessageProperties().getHeaders();
        Span span = propagator
                .extract(headers, (ignored, header) -> headers.get(header) instanceof String text ? text : null)
                .name(name)
                .kind(Span.Kind.CONSUMER)
                .start();
        try (Tracer.SpanInScope scope = tracer.withSpan(span)) {
            work.run();
        } catch (RuntimeException e) {
            span.error(e);
            throw e;
        } finally {
            span.end();
        }
    }
}
