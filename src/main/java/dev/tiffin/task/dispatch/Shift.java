package dev.tiffin.task.dispatch;

import dev.tiffin.task.core.Answer;
import dev.tiffin.task.core.Worker;

/** A worker's time at one queue. Safe on any thread; one thread's calls keep their order. */
public final class Shift {
    private final Desk desk;
    private final Worker worker;

    Shift(Desk desk, Worker worker) {
        this.desk = desk;
        this.worker = worker;
    }

    /** Attaching again changes the offer. */
    public void attach(Worker.Offer offer) {
        desk.attach(worker, offer);
    }

    public void answer(Answer answer) {
        desk.answer(answer);
    }

    /** The worker gets nothing more, but may still answer. */
    public void detach() {
        desk.leave(worker, false);
    }

    /** The worker will never answer again. Call it once. */
    public void end() {
        desk.leave(worker, true);
    }
}
