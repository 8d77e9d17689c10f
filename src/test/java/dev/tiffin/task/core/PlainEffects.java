package dev.tiffin.task.core;

/** The effects of a queue with no tracking and no rate limit, alone on its node. */
abstract class PlainEffects implements Effects {
    private boolean quarantined;

    @Override
    public boolean enterQuarantine() {
        boolean free = !quarantined;
        quarantined = true;
        return free;
    }

    @Override
    public void leaveQuarantine() {
        quarantined = false;
    }

    @Override
    public void check(Attempt attempt) {
        throw new AssertionError("no task is tracked");
    }

    @Override
    public void reserve(String name, double rate) {
        throw new AssertionError("there is no rate limit");
    }
}
