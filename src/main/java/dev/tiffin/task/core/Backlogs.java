package dev.tiffin.task.core;

import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a partition's tasks stay in Kafka instead of memory, and takes them back from catch-up reads. A task
 * is deferred for as long as the backlog of its key or of its name covers it.
 */
final class Backlogs {
    /** Each costs about 16 characters of commit metadata. */
    static final int MAX = 128;

    private static final long STALLED_RETRY_MS = 1000;

    private final Held held;
    private final Map<Long, Backlog> ofKeys = new LinkedHashMap<>();
    private final Map<Long, Backlog> ofNames = new LinkedHashMap<>();
    private long deferred;

    Backlogs(Held held, Checkpoint checkpoint) {
        this.held = held;
        this.deferred = checkpoint.deferred();
        checkpoint.backlogs().stream()
                .map(Backlog::of)
                .forEach(backlog -> (backlog.ofKey ? ofKeys : ofNames).put(backlog.hash, backlog));
    }

    /** 64-bit FNV-1a over the UTF-16 units, then mixed. Commits hold these, so it can never change. */
    static long hash(String text) {
        long hash = 0xcbf29ce484222325L;
        for (int i = 0; i < text.length(); i++) {
            hash = (hash ^ text.charAt(i)) * 0x100000001b3L;
        }
        hash = (hash ^ hash >>> 32) * 0x9e3779b97f4a7c15L;
        return hash ^ hash >>> 29;
    }

    /** Returns whether a task at the frontier stays in Kafka. {@code heldUp} tells the names that can't run now. */
    boolean defer(Fetched record, Predicate<String> heldUp) {
        TaskRecord task = record.task();
        boolean covered = note(record);
        if (!covered && task.key() != null) {
            long key = hash(task.key());
            covered = ofKeys.containsKey(key);
            if (!covered && (behindName(key, record.offset()) || (size() < MAX && held.keyIsFull(key)))) {
                ofKeys.put(key, new Backlog(true, key, record.offset()));
                covered = true;
            }
        }
        if (!covered && size() < MAX && heldUp.test(task.name()) && held.nameHasEnough(hash(task.name()))) {
            ofNames.put(hash(task.name()), new Backlog(false, hash(task.name()), record.offset()));
            covered = note(record);
        }
        deferred += covered ? 1 : 0;
        return covered;
    }

    /** Returns whether its name's backlog covers the task, and if so remembers its key. */
    boolean note(Fetched record) {
        Backlog ofName =
                ofNames.isEmpty() ? null : covering(ofNames, record.task().name(), record.offset());
        if (ofName != null && record.task().key() != null) {
            ofName.addKey(hash(record.task().key()));
        }
        return ofName != null;
    }

    /**
     * Gives long lines back to Kafka: scattered among finished tasks, they would fill a commit and stop the partition.
     * Returns whether there were any.
     */
    boolean shed() {
        long before = deferred;
        for (long key : held.longLines()) {
            if (ofKeys.containsKey(key) || size() < MAX) {
                Deque<Long> offsets = held.cut(key);
                if (!offsets.isEmpty()) {
                    Backlog backlog = new Backlog(true, key, offsets.getFirst());
                    backlog.wasCut = true;
                    ofKeys.put(key, backlog);
                    deferred += offsets.size();
                }
            }
        }
        return deferred > before;
    }

    /** Where to read next, for the backlog that has room in memory and has waited longest. */
    OptionalLong nextRead(long now) {
        Optional<Backlog> next = all().filter(backlog -> backlog.turnAt <= now)
                .filter(backlog -> backlog.ofKey
                        ? held.keyIsLow(backlog.hash, backlog.wasCut) && !behindName(backlog.hash, backlog.start)
                        : held.nameIsLow(backlog.hash))
                .min(Comparator.comparingLong(backlog -> backlog.turnAt));
        next.ifPresent(backlog -> backlog.turnAt = now);
        return next.stream().mapToLong(backlog -> backlog.start).findFirst();
    }

    /** Applies a read of every record from {@code from} up to {@code to}. All the backlogs that start there share it. */
    void catchUp(long from, long to, List<Fetched> records, long frontier, long now, Consumer<Fetched> admit) {
        all().forEach(backlog -> backlog.scanning = backlog.start >= from);
        for (Fetched record : records) {
            if (record.offset() < frontier && takeBack(record, now)) {
                deferred--;
                admit.accept(record);
            }
        }
        all().filter(backlog -> backlog.scanning).forEach(backlog -> backlog.stopAt(Math.max(backlog.start, to)));
        ofKeys.values().removeIf(backlog -> backlog.start >= frontier);
        ofNames.values().removeIf(backlog -> backlog.start >= frontier);
        deferred = size() == 0 ? 0 : Math.max(0, deferred);
    }

    /** Returns whether the task comes into memory. If not, and it is unfinished, some backlog goes on covering it. */
    private boolean takeBack(Fetched record, long now) {
        TaskRecord task = record.task();
        long offset = record.offset();
        Backlog ofName = covering(ofNames, task.name(), offset);
        Backlog ofKey = task.key() == null ? null : covering(ofKeys, task.key(), offset);
        if ((ofName == null && ofKey == null)
                || (ofName != null && !ofName.scanning)
                || (ofKey != null && !ofKey.scanning)) {
            return false;
        }
        if (ofName != null && held.nameIsFull(ofName.hash)) {
            ofName.stopAt(offset);
            return false;
        }
        if (task.key() == null) {
            return true;
        }
        long key = hash(task.key());
        boolean mustWait = behindName(key, offset);
        if ((mustWait || held.keyIsFull(key)) && (ofKeys.containsKey(key) || size() < MAX)) {
            // This may move the key's start back. No later task of the key has come into memory, so that is safe.
            ofKeys.computeIfAbsent(key, hash -> new Backlog(true, hash, offset)).stopAt(offset);
            return false;
        }
        if (mustWait && ofName != null) {
            ofName.stopAt(offset);
            ofName.turnAt = now + STALLED_RETRY_MS;
        }
        return !mustWait;
    }

    /** Whether a name's backlog may hold an earlier task with this key. */
    private boolean behindName(long key, long offset) {
        for (Backlog ofName : ofNames.values()) {
            if (!ofName.scanning && ofName.start < offset && ofName.mayHoldKey(key)) {
                return true;
            }
        }
        return false;
    }

    private static @Nullable Backlog covering(Map<Long, Backlog> backlogs, String keyOrName, long offset) {
        Backlog backlog = backlogs.get(hash(keyOrName));
        return backlog != null && backlog.start <= offset ? backlog : null;
    }

    /** From where a new owner must read every record, to learn which keys the names' backlogs hold. */
    long firstKeyedName() {
        return ofNames.values().stream()
                .filter(Backlog::hasKeys)
                .mapToLong(backlog -> backlog.start)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    List<Checkpoint.Lane> lanes() {
        return all().map(Backlog::lane).toList();
    }

    long deferred() {
        return deferred;
    }

    int size() {
        return ofKeys.size() + ofNames.size();
    }

    private Stream<Backlog> all() {
        return Stream.concat(ofKeys.values().stream(), ofNames.values().stream());
    }
}
