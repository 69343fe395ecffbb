package workshop.pubsub;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.common.Subscription;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.pubsub.exercise.Services;

@ExerciseCheck
class ServicesCheck {
    interface Answer {
        Subscription subscribe(Channel channel, String service, Consumer<String> handler) throws IOException;
    }

    Class<?> answer() {
        return Services.class;
    }

    @Test
    void everyServiceGetsEveryOrderOnce(Sandbox lab) throws Exception {
        Service first = service(lab, Sharing.FIRST);
        first.start();
        Checkout checkout = new Checkout(lab);
        first.expectItToWork(checkout, Orders.EXCHANGE);

        Service email = Sharing.play(checkout, first, name -> service(lab, name));

        new Mishaps(lab, checkout, email).play();
    }

    private Service service(Sandbox lab, String name) {
        return new Service(
                lab,
                name,
                (process, channel, handler) ->
                        process.load(Answer.class, answer()).subscribe(channel, name, handler));
    }
}
