package workshop.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import workshop.lab.server.Os;
import workshop.view.scene.History;

/** The page as one HTML file, with its style, its modules and its libraries inside. It loads nothing. */
final class Page {
    /**
     * What the page is told at its start. Its script declares the same fields in {@code types.js}.
     *
     * @param mode live, story or replay
     * @param cause the sentence of a failure, or the empty text
     * @param moment the number of the step to open at, or 0
     * @param life the message to open with, or 0
     * @param recording all steps of a replay; null if they are to come from the server
     */
    record Setup(String mode, String title, String cause, long moment, long life, History.@Nullable Update recording) {}

    static final ObjectMapper JSON = new ObjectMapper();

    private static final String PREACT = "/META-INF/resources/webjars/preact/10.28.0/";
    private static final Map<String, String> LIBRARIES = Map.of(
            "preact", PREACT + "dist/preact.module.js",
            "preact/hooks", PREACT + "hooks/dist/hooks.module.js",
            "htm", "/META-INF/resources/_static/htm/3.1.1/dist/htm.module.js");
    private static final List<String> MODULES = List.of(
            "app",
            "breaking",
            "dots",
            "events",
            "header",
            "html",
            "layout",
            "life",
            "picture",
            "player",
            "server",
            "timeline",
            "transport",
            "trying",
            "visible");

    private static final List<String> STYLES = List.of("base", "header", "picture", "panel", "transport");

    private Page() {}

    static String html(Setup setup) {
        Map<String, String> imports = new LinkedHashMap<>();
        LIBRARIES.forEach((name, resource) -> imports.put(name, asUrl(resource)));
        MODULES.forEach(name -> imports.put("page/" + name + ".js", asUrl("page/" + name + ".js")));
        return read("page/index.html")
                .replace(
                        "/* STYLES */",
                        STYLES.stream()
                                .map(name -> read("page/" + name + ".css"))
                                .collect(joining()))
                .replace("\"IMPORTS\"", json(imports))
                .replace("\"SETUP\"", json(setup).replace("<", "\\u003c")); // last, and no text in it can end its tag
    }

    static String json(Object value) {
        try {
            return JSON.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The scripts name the launcher only inside quotes, where a backslash must be doubled. */
    private static String asUrl(String resource) {
        String script = read(resource).replace("./workshop ", Os.LAUNCHER.replace("\\", "\\\\") + " ");
        return "data:text/javascript;charset=utf-8;base64,"
                + Base64.getEncoder().encodeToString(script.getBytes(UTF_8));
    }

    private static String read(String resource) {
        try (InputStream text = Objects.requireNonNull(Page.class.getResourceAsStream(resource), resource)) {
            return new String(text.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
