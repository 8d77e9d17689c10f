package dev.tiffin.faults;

import static dev.tiffin.faults.Recorder.now;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** The clients' threads. Each takes a step and then rests, so the load is modest and never piles up. */
final class Load implements AutoCloseable {
    interface Step {
        void take() throws InterruptedException;
    }

    private final Recorder recorder;
    private final List<Thread> threads = new ArrayList<>();
    private final CountDownLatch stop = new CountDownLatch(1);

    Load(Recorder recorder) {
        this.recorder = recorder;
    }

    void repeat(Step step, long restMillis) {
        Thread thread = new Thread(
                () -> {
                    try {
                        do {
                            step.take();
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

    /** Lets each client finish its step. */
    void finish() throws InterruptedException {
        stop.countDown();
        long deadline = now() + Run.PATIENCE.toMillis();
        for (Thread thread : threads) {
            thread.join(Math.max(1, deadline - now()));
        }
    }

    @Override
    public void close() {
        stop.countDown();
        threads.forEach(Thread::interrupt);
    }
}
