package dev.tiffin.tools.cli;

import java.io.Console;
import java.io.PrintWriter;
import java.util.concurrent.TimeUnit;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** One phase of an import: a bar on a terminal, and elsewhere a line every few seconds, as a log wants. Safe on any thread. */
final class ImportProgressBar implements AutoCloseable {
    static final long UNKNOWN_TOTAL = -1;

    private static final long BETWEEN_LINES = TimeUnit.SECONDS.toNanos(5);
    private static final int WIDTH = 79;

    private final String phase;
    private final String unit;
    private final PrintWriter err;
    private final @Nullable ProgressBar bar;
    private long total;
    private long done;
    private long lastLine = System.nanoTime();

    ImportProgressBar(String phase, long total, String unit, PrintWriter err) {
        this.phase = phase;
        this.total = total;
        this.unit = unit;
        this.err = err;
        this.bar = !onTerminal()
                ? null
                : new ProgressBarBuilder()
                        .setTaskName(phase)
                        .setInitialMax(total)
                        .setStyle(ProgressBarStyle.ASCII)
                        .setUpdateIntervalMillis(200)
                        .setConsumer(new DelegatingProgressBarConsumer(
                                line -> err.append('\r').append(line).flush(), WIDTH))
                        .build();
    }

    /** Java 22 to 24 have a console even when output is redirected, and a new method that tells. */
    @SuppressWarnings("SystemConsoleNull")
    static boolean onTerminal() {
        Console console = System.console();
        try {
            return console != null
                    && Boolean.TRUE.equals(Console.class.getMethod("isTerminal").invoke(console));
        } catch (ReflectiveOperationException beforeJava22) {
            return true;
        }
    }

    synchronized void add(long more) {
        advanceTo(done + more, total);
    }

    /** Fills the bar, since a phase ends between two looks at it. */
    synchronized void complete() {
        if (bar != null) {
            long all = Math.max(done, total);
            bar.maxHint(all).stepTo(all);
        }
    }

    synchronized void advanceTo(long count, long newTotal) {
        done = count;
        total = newTotal;
        if (bar != null) {
            bar.maxHint(total).stepTo(done);
        } else if (System.nanoTime() - lastLine >= BETWEEN_LINES) {
            lastLine = System.nanoTime();
            err.println(phase + ": " + done + (total == UNKNOWN_TOTAL ? "" : " of " + total) + " " + unit);
        }
    }

    @Override
    public void close() {
        if (bar != null) {
            bar.close();
            err.println();
        }
    }
}
