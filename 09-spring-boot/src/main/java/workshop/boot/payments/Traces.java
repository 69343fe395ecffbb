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
        Span span = continuing(message.getMessageProperties().getHeaders())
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

    private Span.Builder continuing(Map<String, ?> headers) {
        try {
            return propagator.extract(
                    headers, (ignored, name) -> headers.get(name) instanceof String text ? text : null);
        } catch (RuntimeException garbled) {
            return tracer.spanBuilder(); // a new trace: a broken header must not stop a payment
        }
    }
}
