package dev.tiffin.testing;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The threads of a running program, by name. */
public record Threads(List<String> names) {
    private static final Pattern NAME = Pattern.compile("(?m)^\"(.*)\" #\\d+ ");

    public static Threads of(Program program) {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        String dump = Program.start(Map.of(), List.of(jcmd, Long.toString(program.pid()), "Thread.print"))
                .finish()
                .out();
        return new Threads(
                NAME.matcher(dump).results().map(match -> match.group(1)).toList());
    }

    /** Vert.x's pools have fixed sizes, but start a thread only at its first job. A second pool's threads do count. */
    public long besideVertxPools() {
        return names.size()
                - names.stream()
                        .filter(name ->
                                name.matches("vert\\.x-(eventloop-thread|worker-thread|internal-blocking)-\\d+"))
                        .distinct()
                        .count();
    }
}
