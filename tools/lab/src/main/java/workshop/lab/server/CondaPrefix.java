package workshop.lab.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Packages from conda-forge, in a folder of their own under a cache folder, and the programs that it must hold. */
record CondaPrefix(String title, Path cache, List<String> packages, List<String> programs) {
    private static final int MINUTES_ALLOWED = 30;
    private static final String ADVICE =
            "go online, or name a mirror in ~/.condarc (docs/setup.md#mirrors). If the disk"
                    + " is full, free some space or set XDG_CACHE_HOME. If a package is damaged, run: ";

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
        return Files.exists(doneMark()) && hasPrograms();
    }

    private boolean hasPrograms() {
        return programs.stream().map(path()::resolve).allMatch(Files::isExecutable);
    }

    /** Installs them unless that is done, while other threads and JVMs wait, and returns the folder. */
    Path install(String adviceWithoutInstaller, Patch patch) {
        if (isInstalled()) {
            return path();
        }
        Path installer = installer().orElseThrow(() -> new LabException(adviceWithoutInstaller));
        Download.run(title, "into " + path(), download -> {
            try (FileChannel lock = openLockFile()) {
                while (lock.tryLock() == null) {
                    download.pause("waiting for another command that installs");
                }
                if (!isInstalled()) {
                    create(installer, download);
                    patch.apply(path());
                    Files.createFile(doneMark());
                }
            } catch (IOException e) {
                throw new LabException(
                        "Could not install " + title + " into " + path() + ": " + e + "\nNext: " + ADVICE
                                + installer.getFileName() + " clean --all",
                        e);
            }
        });
        return path();
    }

    /** Begins afresh, since an earlier attempt may have been interrupted. */
    private void create(Path installer, Download download) throws IOException {
        Command.run(new ProcessBuilder("/bin/sh", "-c", "command -p rm -rf \"$0\"", path().toString()));
        List<String> line = new ArrayList<>(List.of(installer.toString(), "create", "-y", "-p", path().toString()));
        line.addAll(List.of("--override-channels", "-c", "conda-forge"));
        line.addAll(packages);
        Path log = Leash.temporaryFolder().resolve("install.log");
        // On a leash, so that it cannot go on writing once this JVM has ended and the lock is free.
        Process process = Leash.command(line).redirectOutput(log.toFile()).start();
        while (process.isAlive()) {
            download.pause(lastLines(log, 1).strip());
            if (download.seconds() > MINUTES_ALLOWED * 60) {
                process.destroyForcibly();
                throw new IOException("it did not finish in " + MINUTES_ALLOWED + " minutes");
            }
        }
        if (process.exitValue() != 0 || !hasPrograms()) {
            Disk.requireSpace(path().resolveSibling(""), "free some space, or set XDG_CACHE_HOME to another disk");
            throw new LabException(installer.getFileName() + " could not install " + title + ". It ended with:\n"
                    + lastLines(log, 12).indent(2) + "Next: " + ADVICE + installer.getFileName() + " clean --all");
        }
    }

    private static String lastLines(Path log, int count) throws IOException {
        return Command.lastLines(new String(Files.readAllBytes(log), UTF_8), count);
    }

    private FileChannel openLockFile() throws IOException {
        Path file = Files.createDirectories(path().resolveSibling("")).resolve("install.lock");
        return FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    }

    private Path doneMark() {
        return path().resolve(".complete");
    }
}
