package workshop.lab;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import workshop.lab.server.Leash;
import workshop.lab.server.Os;

/** A program for {@link ChildTest} that runs on every system. Each argument is a step. */
final class Script {
    private Script() {}

    static Child start(String... steps) {
        return new Child("script", command(steps), Map.of(), Path.of("."));
    }

    static List<String> command(String... steps) {
        return Child.javaCommand(Script.class, List.of(), List.of(steps));
    }

    public static void main(String[] steps) throws Exception {
        for (String step : steps) {
            switch (step) {
                case "pid" ->
                    System.out.println("pid " + ProcessHandle.current().pid());
                case "ready" -> System.out.println("ready");
                case "child" -> relayFirstLine(command("pid", "wait"));
                case "orphan" -> relayFirstLine(command("child")).waitFor();
                case "child-in-its-own-group" -> {
                    List<String> command = new ArrayList<>(
                            Os.WINDOWS
                                    ? List.of("cmd", "/c", "start", "/b", "/wait", "a title")
                                    : List.of("perl", "-e", "setpgrp; exec @ARGV"));
                    command.addAll(command("pid", "wait"));
                    relayFirstLine(command);
                }
                case "lab-child" ->
                    System.out.println(start("pid", "child", "orphan", "ready", "wait")
                            .awaitLine("ready")
                            .output());
                case "folder" -> System.out.println("folder " + Leash.temporaryFolder());
                case "hook" -> Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
                case "input" -> System.out.println("read " + System.in.read());
                case "endless-line" -> {
                    while (!System.out.checkError()) {
                        System.out.print("y".repeat(1_000));
                    }
                }
                case "flood" -> System.out.print(("y".repeat(999) + "\n").repeat(20_000));
                case "wait" -> Thread.sleep(600_000);
                case "fail" -> System.exit(3);
                default -> System.out.println("[" + step + "]");
            }
        }
    }

    private static Process relayFirstLine(List<String> command) throws IOException {
        Process process = Os.start(new ProcessBuilder(command));
        BufferedReader output = process.inputReader();
        System.out.println(output.readLine());
        return process;
    }
}
