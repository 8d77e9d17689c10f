package dev.tiffin.faults;

import static dev.tiffin.faults.Recorder.now;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.faults.Event.Healed;
import dev.tiffin.faults.Event.Struck;
import dev.tiffin.testing.StoreProxy;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Strikes a plan's faults in order. They overlap, but each waits for the last one in its lanes. */
record Saboteur(Fleet fleet, Recorder recorder) {
    /** Returns once the last one has healed. */
    void strike(List<Fault> plan, Duration pace) throws InterruptedException, ExecutionException {
        ExecutorService threads = Executors.newCachedThreadPool();
        Map<String, Future<Object>> lanes = new HashMap<>();
        try {
            for (Fault fault : plan) {
                for (String lane : lanes(fault)) {
                    if (lanes.containsKey(lane)) {
                        lanes.get(lane).get();
                    }
                }
                Thread.sleep(pace.toMillis());
                Future<Object> healed = threads.submit(() -> {
                    strike(fault);
                    return null;
                });
                lanes(fault).forEach(lane -> lanes.put(lane, healed));
            }
            for (Future<?> last : lanes.values()) {
                last.get();
            }
        } finally {
            threads.shutdownNow();
        }
    }

    /** JVMs that start together would starve the fleet, and a fleet that does nothing breaks no promise. */
    private List<String> lanes(Fault fault) {
        String own = switch (fault.kind().part) {
            case NODE, WORKER -> targets(fault).get(0).name();
            case BROKER, STORE -> fault.kind().part.name();
        };
        return fault.kind().startsJvm() ? List.of(own, "starts") : List.of(own);
    }

    private List<Child> targets(Fault fault) {
        List<Child> brokers = fleet.brokers.children();
        return switch (fault.kind().part) {
            case NODE -> List.of(fleet.nodes.get(fault.target()));
            case WORKER -> List.of(fleet.workers.get(fault.target()));
            case BROKER ->
                IntStream.range(0, fault.kind() == Fault.Kind.QUORUM_KILL ? 2 : 1)
                        .mapToObj(i -> brokers.get((fault.target() + i) % brokers.size()))
                        .toList();
            case STORE -> List.of();
        };
    }

    private void strike(Fault fault) throws InterruptedException {
        List<Child> targets = targets(fault);
        targets.forEach(child -> assertThat(child.program().isAlive())
                .as("%s, which nothing had stopped, is running", child.name())
                .isTrue());
        String names = targets.stream().map(Child::name).collect(Collectors.joining(" "));
        recorder.note(new Struck(now(), fault.number(), fault.kind().name(), names));
        Runnable heal = switch (fault.kind()) {
            case NODE_KILL, WORKER_KILL, BROKER_KILL, QUORUM_KILL -> {
                targets.forEach(Child::kill);
                yield () -> Fleet.start(targets);
            }
            case NODE_RESTART, WORKER_RESTART, BROKER_RESTART -> {
                targets.get(0).program().terminate();
                yield () -> Fleet.start(targets);
            }
            case NODE_FREEZE, WORKER_FREEZE, BROKER_FREEZE -> {
                targets.get(0).program().signal("STOP");
                yield () -> targets.get(0).program().signal("CONT");
            }
            case STORE_CUT -> onStore(fault, random -> StoreProxy.Fault.HANG);
            // Some replies come after the node's 2 s for one try.
            case STORE_SLOW ->
                onStore(
                        fault,
                        random -> StoreProxy.Fault.delayReply(
                                Duration.ofMillis(random.nextInt(random.nextInt(5) == 0 ? 3000 : 300))));
            case STORE_LOST_REPLIES ->
                onStore(fault, random -> random.nextBoolean() ? StoreProxy.Fault.LOSE_REPLY : StoreProxy.Fault.NONE);
            case STORE_ERRORS ->
                onStore(
                        fault,
                        random -> List.of(StoreProxy.Fault.ERROR, StoreProxy.Fault.THROTTLE, StoreProxy.Fault.NONE)
                                .get(random.nextInt(3)));
        };
        Thread.sleep(fault.lasts().toMillis());
        heal.run();
        fleet.store.forget();
        recorder.note(new Healed(now(), fault.number()));
    }

    private Runnable onStore(Fault fault, Function<Random, StoreProxy.Fault> rule) {
        Random random = new Random(fault.lasts().toMillis());
        fleet.store.inject(call -> rule.apply(random));
        return fleet.store::heal;
    }
}
