package workshop.cli.course;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import workshop.common.Problem;

/** The keys and values of a YAML mapping. Values stay text, so 02.10 is not 2.1, and every error names its line. */
final class Fields {
    private static final String NEXT_STEP = "correct the file; docs/development.md describes it";

    private final Path file;
    private final Node mapping;
    private final Map<String, Node> values = new HashMap<>();

    private Fields(Path file, Node mapping, List<String> knownKeys) {
        this.file = file;
        this.mapping = mapping;
        if (!(mapping instanceof MappingNode entries)) {
            throw error(mapping, "expected the keys " + String.join(", ", knownKeys));
        }
        for (NodeTuple entry : entries.getValue()) {
            String key = text(entry.getKeyNode(), "a key");
            if (!knownKeys.contains(key)) {
                throw error(entry.getKeyNode(), "'" + key + "' is not one of " + String.join(", ", knownKeys));
            }
            if (values.put(key, entry.getValueNode()) != null) {
                throw error(entry.getKeyNode(), "'" + key + "' is there twice");
            }
        }
    }

    static Fields read(Path file, List<String> knownKeys) {
        try (InputStream bytes = Files.newInputStream(file)) {
            Node top = new Compose(LoadSettings.builder().build())
                    .composeInputStream(bytes)
                    .orElseThrow(() -> new Problem(file + " is empty.", NEXT_STEP));
            return new Fields(file, top, knownKeys);
        } catch (MarkedYamlEngineException e) {
            String why = (e.getContext() + " " + e.getProblem()).replaceFirst("^null", "");
            throw new Problem(place(file, e.getProblemMark()) + "not valid YAML: " + why.strip(), NEXT_STEP, e);
        } catch (YamlEngineException e) {
            String why = e.getCause() instanceof CharacterCodingException ? "it is not saved as UTF-8" : e.getMessage();
            throw new Problem(file + ": " + why + ".", NEXT_STEP, e);
        } catch (IOException e) {
            throw TextFiles.unreadable(file, e);
        }
    }

    boolean has(String key) {
        return values.containsKey(key);
    }

    String text(String key) {
        return text(value(key), "'" + key + "'");
    }

    Optional<String> optionalText(String key) {
        return has(key) ? Optional.of(text(key)) : Optional.empty();
    }

    /** False if the key is missing. */
    boolean flag(String key) {
        return has(key) && Boolean.parseBoolean(text(key, "(?i)true|false", "true or false"));
    }

    /** A text that matches a regular expression, which {@code expected} puts into words. */
    String text(String key, String pattern, String expected) {
        String text = text(key);
        if (!text.matches(pattern)) {
            throw error(key, "'" + key + "' is '" + text + "', but must be " + expected);
        }
        return text;
    }

    List<String> texts(String key) {
        return items(key).stream()
                .map(item -> text(item, "each of '" + key + "'"))
                .toList();
    }

    List<Fields> mappings(String key, List<String> knownKeys) {
        return items(key).stream()
                .map(item -> new Fields(file, item, knownKeys))
                .toList();
    }

    Problem error(String key, String why) {
        return error(value(key), why);
    }

    private Problem error(Node node, String why) {
        return new Problem(place(file, node.getStartMark()) + why + ".", NEXT_STEP);
    }

    private Node value(String key) {
        Node value = values.get(key);
        if (value == null) {
            throw error(mapping, "'" + key + "' is missing");
        }
        return value;
    }

    private List<Node> items(String key) {
        if (value(key) instanceof SequenceNode list && !list.getValue().isEmpty()) {
            return list.getValue();
        }
        throw error(key, "'" + key + "' must be a list, with '- ' before each item");
    }

    private String text(Node node, String what) {
        if (node instanceof ScalarNode scalar && !scalar.getValue().isBlank()) {
            return scalar.getValue().strip();
        }
        throw error(node, what + " must be a text (put one that holds ': ' in quotes, or below a '|')");
    }

    private static String place(Path file, Optional<Mark> mark) {
        return file + mark.map(at -> ":" + (at.getLine() + 1)).orElse("") + ": ";
    }
}
