package workshop.deadletter;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import java.util.Map;
import org.junit.jupiter.api.Test;
import workshop.deadletter.solution.Packer;
import workshop.lab.Sandbox;

class PackerSolutionTest extends PackerCheck {
    @Override
    Class<?> answer() {
        return Packer.class;
    }

    @Test
    void bytesThatAreNotTextAreDeadLetteredWhole(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        Fixtures.declareDeadLettering(channel, "lesson06.packing", Map.of());
        byte[] notText = {(byte) 0xd5, (byte) 0xc5};
        Fixtures.send(channel, "lesson06.packing", Fixtures.properties().build(), notText);

        Packer.consume(lab.channel(), "lesson06.packing", order -> {});

        assertThat(Fixtures.take(channel, Fixtures.DEAD).getBody()).isEqualTo(notText);
    }
}
