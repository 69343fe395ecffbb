package workshop.boot;

import java.io.File;
import java.sql.SQLException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.AmqpException;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.context.ApplicationListener;
import org.springframework.core.NestedExceptionUtils;

/** Says which server to start when one is missing. META-INF/spring.factories hands it to Boot. */
class WhatToStart extends AbstractFailureAnalyzer<SQLException> implements ApplicationListener<ApplicationReadyEvent> {
    private static final Logger log = LoggerFactory.getLogger(WhatToStart.class);
    /** Git Bash, which sets MSYSTEM, runs the shell script. */
    private static final String LAUNCHER =
            File.separatorChar == '\\' && System.getenv("MSYSTEM") == null ? ".\\workshop.cmd" : "./workshop";

    private static final String START = "Start RabbitMQ and PostgreSQL with \"" + LAUNCHER
            + " up --postgres\" or \"docker compose --profile postgres up\".";

    /** No connection, a login that is refused, or no such database. */
    private static final Pattern NO_DATABASE = Pattern.compile("(08|28|3D)...");

    @Override
    protected @Nullable FailureAnalysis analyze(Throwable failure, SQLException cause) {
        if (!NO_DATABASE.matcher(String.valueOf(cause.getSQLState())).matches()) {
            return null;
        }
        return new FailureAnalysis(
                "Cannot use PostgreSQL: " + cause.getMessage(),
                START + " For another database, set SPRING_DATASOURCE_URL, _USERNAME and _PASSWORD.",
                cause);
    }

    @Override
    public void onApplicationEvent(ApplicationReadyEvent event) {
        try {
            event.getApplicationContext()
                    .getBeanProvider(ConnectionFactory.class)
                    .ifUnique(ConnectionFactory::createConnection);
        } catch (AmqpException e) {
            log.warn(
                    "Cannot use RabbitMQ: {}. {} For another broker, set RABBITMQ_URL.",
                    NestedExceptionUtils.getMostSpecificCause(e),
                    START);
        }
    }
}
