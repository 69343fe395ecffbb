package workshop.lab.server;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Packages from conda-forge, in a folder of their own under a cache folder. */
record CondaPrefix(String title, Path cache, List<String> packages) {
    /** The last step of an installation. */
    interface Patch {
        void apply(Path prefix) throws IOException;
    }

    static Optional<Path> installer() {
        return Stream.of("micromamba", "mamba", "conda")
                .flatMap(name -> Installation.onPath(name).stream())
                .findFirst();
    }

    Path path() {
        String name = String.join("-", packages).replaceAll("(-server)?=", "-");
        return cache.resolve("rabbitmq-workshop").resolve(name).toAbsolutePath();
    }

    boolean isInstalled() {
        return Files.exists(doneMark());
    }

    /** Installs them unless that is done, while other threads and JVMs wait, and returns the folder. */
    Path install(String adviceWithoutInstaller, Patch patch) {
        if (isInstalled()) {
            return path();
        }
        Path installer = installer().orElseThrow(() -> new LabException(adviceWithoutInstaller));
        synchronized (CondaPrefix.class) {
            try (FileChannel lock = openLockFile()) {
                lock.lock();
                if (!isInstalled()) {
                    System.err.println("Installing " + title + " into " + path() + " (once, about a minute) ...");
                    create(installer);
                    patch.apply(path());
                    Files.createFile(doneMark());
                }
                return path();
            } catch (IOException e) {
                throw new LabException("Could not install " + title + " into " + path() + ": " + e, e);
            }
        }
    }

    private void create(Path installer) {
        Command.run(new ProcessBuilder("rm", "-rf", path().toString())); // an interrupted attempt
        ProcessBuilder create = new ProcessBuilder(
                installer.toString(),
                "create",
                "-y",
                "-p",
                path().toString(),
                "--override-channels",
                "-c",
                "conda-forge");
        create.command().addAll(packages);
        Command.run(create);
    }

    private FileChannel openLockFile() throws IOException {
        Path file = Files.createDirectories(path().resolveSibling("")).resolve("install.lock");
        return FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    }

    private Path doneMark() {
        return path().resolve(".complete");
    }
}
