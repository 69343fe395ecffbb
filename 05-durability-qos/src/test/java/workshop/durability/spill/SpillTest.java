package workshop.durability.spill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static workshop.lab.journal.Kind.ACK;

import com.rabbitmq.client.AMQP;
import java.io.BufferedReader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Date;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.durability.Fixtures;
import workshop.durability.Order;
import workshop.durability.Shop;
import workshop.durability.spill.Backlog.Row;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.RawProperties;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** The file keeps what it is given, whatever else goes wrong. */
@LabTest
class SpillTest {
    @Test
    void bodiesAndPropertiesAreKeptWholeAndDrainKeepsWhatItCannotRead(Sandbox lab) throws Exception {
        Fixtures.backlog(lab, 0);
        byte[] zipped = Fixtures.gzip("{\"tea\": 2}");
        AMQP.BasicProperties properties = Fixtures.withId("zipped")
                .builder()
                .contentType("application/json")
                .contentEncoding("gzip")
                .timestamp(Date.from(Instant.ofEpochSecond(1_000)))
                .headers(Map.of("version", 2, "signature", new byte[] {-1, 0, 1}))
                .build();
        Fixtures.send(lab, properties, zipped);
        Fixtures.send(lab, Fixtures.withId("empty"), new byte[0]);
        Fixtures.send(lab, Shop.ORDERS, 1);
        Backlog backlog = lab.closeLater(new Backlog(file(lab)));
        Spill.spill(lab.channel(), backlog);
        Wait.until("all are in the file", () -> lab.journal().count(ACK) == 3);

        Child drain = lab.launch("drain", Drain.class, "1000");

        assertThat(drain.awaitExit()).isEqualTo(1);
        assertThat(Fixtures.packedBy(drain)).containsExactly("", "order 1");
        assertThat(drain.output()).contains("Keeping row 1, with content type application/json and encoding gzip");
        Row kept = backlog.after(0).orElseThrow();
        assertThat(kept.body()).isEqualTo(zipped);
        assertThat(kept.properties().builder().headers(null).build())
                .isEqualTo(properties.builder().headers(null).build());
        assertThat(kept.properties().getHeaders()).containsAllEntriesOf(properties.getHeaders());
        assertThat(backlog.after(kept.position())).isEmpty();
    }

    @Test
    void aMessageWhoseIdTheClientAlteredIsParked(Sandbox lab) throws Exception {
        Fixtures.backlog(lab, 0);
        Fixtures.send(lab, new RawProperties((byte) 0xff, (byte) 0xfe), "bad id".getBytes(UTF_8));
        Fixtures.send(lab, Shop.ORDERS, 1);
        Backlog backlog = lab.closeLater(new Backlog(file(lab)));

        Spill.spill(lab.channel(), backlog);

        Wait.until(
                "one is parked, one stored",
                () -> lab.queues().ready(Shop.PARKED) == 1 && lab.journal().count(ACK) == 1);
        assertThat(lab.queues().drainTexts(Shop.PARKED)).containsExactly("bad id");
        assertThat(backlog.after(0).orElseThrow().properties().getMessageId()).isEqualTo("order 1");
    }

    @Test
    void aFileWithOnlyIdsAndTextsStillOpensAndThenKeepsBytes(Sandbox lab) throws Exception {
        try (Statement old = connect(lab).createStatement()) {
            old.execute("CREATE TABLE backlog (position INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT, text TEXT)");
            old.execute("INSERT INTO backlog (id, text) VALUES ('a', '绿茶'), ('b', '007'), ('c', '')");
        }
        byte[] zipped = Fixtures.gzip("order 4");
        try (Backlog backlog = new Backlog(file(lab))) {
            backlog.add(Fixtures.withId("d"), zipped);
        }
        Backlog backlog = lab.closeLater(new Backlog(file(lab)));
        List<Order> orders = new ArrayList<>();

        Drain.drain(backlog, orders::add, () -> false);

        assertThat(orders).containsExactly(new Order("a", "绿茶"), new Order("b", "007"), new Order("c", ""));
        assertThat(backlog.after(0).orElseThrow().body()).isEqualTo(zipped);
    }

    @Test
    void drainKeepsTheRowsThatItCouldNotPrint(Sandbox lab) throws Exception {
        Backlog backlog = filled(lab, 200);
        List<String> command = Child.javaCommand(System.getProperty("java.class.path"));
        command.addAll(List.of(Drain.class.getName(), "10"));
        Process drain = new ProcessBuilder(command)
                .directory(lab.folder().toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        lab.closeLater(drain::destroyForcibly);

        try (BufferedReader head = drain.inputReader(UTF_8)) {
            assertThat(head.readLine()).isEqualTo("Packed: order 1");
        }

        assertThat(drain.waitFor()).isNotZero();
        List<Order> left = new ArrayList<>();
        Drain.drain(backlog, left::add, () -> false);
        assertThat(left).hasSizeBetween(150, 199); // it may print a few more before the pipe is closed
    }

    @Test
    void spillWaitsWhileTheFileIsLocked(Sandbox lab) throws Exception {
        Fixtures.backlog(lab, 0);
        Child spill = lab.launch("spill", Spill.class).awaitLine("Ctrl-C");
        Connection other = lock(lab);

        Fixtures.send(lab, Shop.ORDERS, 3);
        spill.awaitLine("locked");
        other.close();

        Backlog backlog = lab.closeLater(new Backlog(file(lab)));
        Wait.until("all three are in the file", () -> backlog.after(2).isPresent());
        List<String> texts = new ArrayList<>();
        Drain.drain(backlog, order -> texts.add(order.text()), () -> false);
        assertThat(texts).isEqualTo(Ledger.ids("order ", 3));
    }

    @Test
    void drainWaitsForAFileThatIsLockedWhenItStarts(Sandbox lab) throws Exception {
        filled(lab, 2);
        Connection other = lock(lab);
        Child drain = lab.launch("drain", Drain.class).awaitLine("locked");

        other.close();

        assertThat(Fixtures.packedBy(drain.awaitSuccess())).isEqualTo(Ledger.ids("order ", 2));
    }

    @Test
    void drainWaitsWhileTheFileIsLockedAndPacksEachOrderOnce(Sandbox lab) throws Exception {
        Backlog backlog = filled(lab, 2);
        List<String> packed = new ArrayList<>();
        Deque<Connection> locks = new ArrayDeque<>();
        Consumer<Order> packAndLock = order -> {
            packed.add(order.text());
            assertThatCode(() -> locks.add(lock(lab))).doesNotThrowAnyException();
        };
        BooleanSupplier unlock = () -> { // Drain asks whether to stop after each delete that fails
            if (!locks.isEmpty()) {
                assertThatCode(locks.remove()::close).doesNotThrowAnyException();
            }
            return false;
        };

        Drain.drain(backlog, packAndLock, unlock);

        assertThat(packed).isEqualTo(Ledger.ids("order ", 2));
        assertThat(backlog.after(0)).isEmpty();
    }

    private static Path file(Sandbox lab) {
        return lab.folder().resolve(Backlog.FILE);
    }

    private static Backlog filled(Sandbox lab, int count) {
        Backlog backlog = lab.closeLater(new Backlog(file(lab)));
        Order.samples(count).forEach(order -> backlog.add(order.properties(), order.body()));
        return backlog;
    }

    private static Connection connect(Sandbox lab) throws SQLException {
        return lab.closeLater(DriverManager.getConnection("jdbc:sqlite:" + file(lab)));
    }

    /** Holds the file's write lock until the connection is closed. */
    private static Connection lock(Sandbox lab) throws SQLException {
        Connection connection = connect(lab);
        try (Statement statement = connection.createStatement()) {
            statement.execute("BEGIN IMMEDIATE");
        }
        return connection;
    }
}
