package dev.tiffin.faults;

import static dev.tiffin.faults.HistoryRecorder.now;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** The clients' threads. Each takes a step and then rests, so the load is modest and never piles up. */
final class ClientThreads implements AutoCloseable {
    interface Step {
        void run() throws InterruptedException;
    }

    private final HistoryRecorder recorder;
    private final List<Thread> threads = new ArrayList<>();
    private final CountDownLatch stop = new CountDownLatch(1);
    private volatile long deadline = Long.MAX_VALUE;

    ClientThreads(HistoryRecorder recorder) {
        this.recorder = recorder;
    }

    void repeat(Step step, long restMillis) {
        Thread thread = new Thread(
                () -> {
                    try {
                        do {
                            step.run();
                        } while (!stop.await(restMillis, TimeUnit.MILLISECONDS));
                    } catch (InterruptedException | RuntimeException | AssertionError e) {
                        recorder.trouble(Thread.currentThread().getName() + " gave up: " + e);
                    }
                },
                step.getClass().getSimpleName());
        thread.setDaemon(true);
        thread.start();
        threads.add(thread);
    }

    /** No client begins another step. */
    void stop() {
        deadline = Math.min(deadline, now() + FaultRun.PATIENCE.toMillis());
        stop.countDown();
    }

    boolean isStopping() {
        return stop.getCount() == 0;
    }

    /** Lets each client finish its step. */
    void finish() throws InterruptedException {
        stop();
        for (Thread thread : threads) {
            thread.join(Math.max(1, deadline - now()));
        }
    }

    /** Whether the time for the last steps is over. One that waits for the fleet gives up then. */
    boolean isOverdue() {
        return now() >= deadline;
    }

    @Override
    public void close() {
        stop.countDown();
        threads.forEach(Thread::interrupt);
    }
}
