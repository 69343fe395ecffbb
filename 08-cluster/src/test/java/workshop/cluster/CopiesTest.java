package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;

@LabTest(nodes = 3)
class CopiesTest {
    /** Five nodes with a default of three are costly to start. Three nodes with a default of two show the same. */
    @Test
    void theNumberOfCopiesFollowsTheGroupSizeAndNotTheNumberOfNodes(Sandbox lab) throws Exception {
        assertThat(setDefaultGroupSize(2, lab)).as("RabbitMQ's own default").isEqualTo("3");
        lab.closeLater(() -> setDefaultGroupSize(3, lab));

        assertThat(copiesOf("usual", Map.of("x-queue-type", "quorum"), lab)).isEqualTo(2);
        assertThat(copiesOf("larger", Map.of("x-queue-type", "quorum", "x-quorum-initial-group-size", 3), lab))
                .isEqualTo(3);
    }

    /** Returns what it was before. */
    private static String setDefaultGroupSize(int size, Sandbox lab) {
        String script = "{ok, Before} = application:get_env(rabbit, quorum_cluster_size),"
                + " application:set_env(rabbit, quorum_cluster_size, " + size + "), Before.";
        return lab.node().run("rabbitmqctl", "eval", script).strip();
    }

    private static int copiesOf(String queue, Map<String, Object> arguments, Sandbox lab) throws Exception {
        lab.channel()
                .queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
        return lab.management().getQueue(lab.vhost(), queue).getMemberNodes().size();
    }
}
