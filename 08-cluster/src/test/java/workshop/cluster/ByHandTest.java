package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.server.Ports;

/** Runs the README's commands beside a node of the lab, which is where RabbitMQ is installed on either back end. */
@LabTest(nodes = 3)
class ByHandTest {
    /** Forgets that node's settings, and makes each rabbitmq-server end with this shell, however the shell ends. */
    private static final String FRAME = """
            unset $(env | sed -n 's/^\\(RABBITMQ_[A-Z_]*\\)=.*/\\1/p')
            export RUNNING_UNDER_SYSTEMD=true RABBITMQ_SCHEDULER_BIND_TYPE=u TMPDIR="$(mktemp -d)"
            (while kill -0 $$; do sleep 0.2; done; sleep 1; rm -rf "$TMPDIR") >/dev/null 2>&1 &
            cat > "$TMPDIR/rabbitmq-server" <<END
            #!/bin/sh
            (while kill -0 $$; do kill -0 \\$\\$ || exit; sleep 0.2; done; kill -9 \\$\\$) >/dev/null 2>&1 &
            exec '$(command -v rabbitmq-server)'
            END
            chmod +x "$TMPDIR/rabbitmq-server"
            PATH="$TMPDIR:$PATH"
            """;

    @Test
    void theReadmesCommandsFormAClusterOfThree(Sandbox lab) throws Exception {
        String onPrivatePorts = Pattern.compile("\\b2?568[123]\\b")
                .matcher(Lesson.commands("join_cluster"))
                .replaceAll(port -> Integer.toString(Ports.free()));

        String firstJoin = "rabbitmqctl -n two@localhost join_cluster";
        String script = FRAME
                + onPrivatePorts.replace(firstJoin, "rabbitmqctl -n two@localhost -q add_vhost doomed\n" + firstJoin)
                + "rabbitmqctl -n two@localhost list_vhosts\n"
                + Lesson.commands("kill ");

        String output = lab.node().run("sh", "-ec", script).replaceAll("\\e\\[\\d+m", "");

        assertThat(output)
                .containsIgnoringWhitespaces("Running Nodes one@localhost three@localhost two@localhost Versions");
        assertThat(script).contains("doomed");
        assertThat(output.substring(output.indexOf("Listing vhosts")).lines())
                .contains("/")
                .doesNotContain("doomed");
    }
}
