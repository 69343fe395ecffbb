package workshop.lab.server.windows;

import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import workshop.lab.server.Shutdown;

/**
 * Temporary folders, named after the process that made them. Windows does not delete a file that is open, and a killed
 * JVM deletes nothing, so each new folder first clears away those of processes that have ended.
 */
public final class SweptFolders {
    private static final Pattern NAME = Pattern.compile("rabbitmq-workshop-of-(\\d{1,10})-\\d+");

    private SweptFolders() {}

    public static Path create() throws IOException {
        Path folder = Files.createTempDirectory(
                "rabbitmq-workshop-of-" + ProcessHandle.current().pid() + "-");
        Shutdown.add(() -> delete(folder.toFile()));
        try (DirectoryStream<Path> others = Files.newDirectoryStream(folder.resolveSibling(""))) {
            for (Path other : others) {
                Matcher name = NAME.matcher(other.toFile().getName());
                if (name.matches()
                        && ProcessHandle.of(Long.parseLong(name.group(1))).isEmpty()) {
                    delete(other.toFile());
                }
            }
        }
        return folder;
    }

    /** As much as it can. It follows no link or junction. */
    private static void delete(File file) {
        try {
            BasicFileAttributes kind =
                    Files.readAttributes(file.toPath(), BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            File[] inside = kind.isDirectory() && !kind.isOther() ? file.listFiles() : null;
            for (int i = 0; inside != null && i < inside.length; i++) {
                delete(inside[i]);
            }
            file.delete();
        } catch (IOException gone) {
            // another JVM is sweeping too
        }
    }
}
