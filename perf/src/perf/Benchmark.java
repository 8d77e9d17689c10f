package perf;

/** Measures Tiffin beside a peer. A wrong answer is an exception, so that it can never count as speed. */
interface Benchmark {
    Comparison run(Rig rig, Plan plan) throws Exception;

    static void check(boolean holds, String complaint, Object... values) {
        if (!holds) {
            throw new IllegalStateException(complaint.formatted(values));
        }
    }
}
