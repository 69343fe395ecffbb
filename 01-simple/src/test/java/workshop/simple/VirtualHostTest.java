package workshop.simple;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Connection;
import com.rabbitmq.http.client.domain.UserPermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;

@LabTest
class VirtualHostTest {
    @Test
    void theSameNameInAnotherVirtualHostIsAnotherQueue(Sandbox lab) throws Exception {
        try (Sandbox other = Sandbox.open(1)) {
            Hello.declare(other.channel());

            new Producer(lab.channel()).send("tea");

            assertThat(lab.queues().ready(Hello.QUEUE)).isEqualTo(1);
            assertThat(other.queues().ready(Hello.QUEUE)).isZero();
        }
    }

    @Test
    void aUserMayDoOnlyWhatTheirPermissionsAllow(Sandbox lab) throws Exception {
        lab.management().createUser("intern", "secret".toCharArray(), List.of());
        Broker broker = Broker.at(lab.url().replace("guest:guest", "intern:secret"));
        assertThatThrownBy(() -> broker.connectPublisher("intern")).hasMessageContaining("No permission");

        lab.management().updatePermissions(lab.vhost(), "intern", new UserPermissions(".*", "^$", ".*"));
        Connection connection = lab.closeLater(broker.connectPublisher("intern"));
        Producer producer = new Producer(connection.createChannel());

        assertThatThrownBy(() -> producer.send("tea")).hasMessageContaining("ACCESS_REFUSED - write access");
        assertThat(lab.queues().ready(Hello.QUEUE)).isZero();
    }
}
