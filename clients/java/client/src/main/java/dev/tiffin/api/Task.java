package dev.tiffin.api;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A task to submit, made by {@link TaskType#task}. It is immutable: each {@code with} method returns a copy. */
public final class Task<T> {
    private final TaskType<T> type;
    private final T payload;
    private final Options options;

    /** Written only before a task holds it; the task's final field then publishes it safely. */
    private static final class Options {
        @Nullable
        String id;

        @Nullable
        String key;

        @Nullable
        String dedupeKey;

        Map<String, String> headers = Map.of();

        @Nullable
        Duration delay;

        @Nullable
        Instant runAt;

        @Nullable
        Instant expiresAt;

        @Nullable
        Duration timeout;

        @Nullable
        Integer maxAttempts;

        Priority priority = Priority.NORMAL;

        @Nullable
        String group;

        @Nullable
        DedupeUntil dedupeUntil;

        @Nullable
        Debounce debounce;

        @Nullable
        Task<?> then;

        @Nullable
        Task<?> onDead;

        @Nullable
        String batch;

        boolean track;
    }

    Task(TaskType<T> type, T payload) {
        this(type, payload, new Options());
    }

    private Task(TaskType<T> type, T payload, Options options) {
        this.type = type;
        this.payload = payload;
        this.options = options;
    }

    /** Names the task; without this it gets a random id. An id does not de-duplicate: see {@link #withDedupeKey}. */
    public Task<T> withId(String id) {
        return with(copy -> copy.id = requireNonNull(id));
    }

    /** Tasks with the same key run one at a time, in the order of their submits. */
    public Task<T> withKey(String key) {
        return with(copy -> copy.key = requireNonNull(key));
    }

    /** Of the tasks in a queue with the same de-duplication key, only the first runs. */
    public Task<T> withDedupeKey(String dedupeKey) {
        return with(copy -> copy.dedupeKey = requireNonNull(dedupeKey));
    }

    public Task<T> withHeader(String name, String value) {
        Map<String, String> headers = new HashMap<>(options.headers);
        headers.put(name, value);
        return with(copy -> copy.headers = Map.copyOf(headers));
    }

    /** Starts no sooner than this long after the submit. */
    public Task<T> withDelay(Duration delay) {
        return with(copy -> copy.delay = requireNonNull(delay));
    }

    /** Starts no sooner than this. */
    public Task<T> withRunAt(Instant runAt) {
        return with(copy -> copy.runAt = requireNonNull(runAt));
    }

    /** No attempt starts after this. */
    public Task<T> withExpiresAt(Instant expiresAt) {
        return with(copy -> copy.expiresAt = requireNonNull(expiresAt));
    }

    /** How long one attempt may take, in place of the queue's time-out. */
    public Task<T> withTimeout(Duration timeout) {
        return with(copy -> copy.timeout = requireNonNull(timeout));
    }

    /** How many attempts may fail before the task is a dead letter, in place of the queue's number. */
    public Task<T> withMaxAttempts(int maxAttempts) {
        return with(copy -> copy.maxAttempts = maxAttempts);
    }

    /** Tasks with one key never overlap, and keep their order within a priority. */
    public Task<T> withPriority(Priority priority) {
        return with(copy -> copy.priority = requireNonNull(priority));
    }

    /** Names its tenant. The groups that have work take turns. */
    public Task<T> withGroup(String group) {
        return with(copy -> copy.group = requireNonNull(group));
    }

    /** How long the key of {@link #withDedupeKey} holds, in place of the node's retention. */
    public Task<T> withDedupeUntil(DedupeUntil until) {
        return with(copy -> copy.dedupeUntil = requireNonNull(until));
    }

    public Task<T> withDebounce(Debounce debounce) {
        return with(copy -> copy.debounce = requireNonNull(debounce));
    }

    /** Submits {@code next}, to any queue, once this task is done. Its delay counts from then. */
    public Task<T> withThen(Task<?> next) {
        return with(copy -> copy.then = requireNonNull(next));
    }

    /** Submits {@code next}, to any queue, once this task is a dead letter for whatever cause. */
    public Task<T> withOnDead(Task<?> next) {
        return with(copy -> copy.onDead = requireNonNull(next));
    }

    /** Makes it a member of the batch with this id. Members are told apart by their ids. */
    public Task<T> withBatch(String batch) {
        return with(copy -> copy.batch = requireNonNull(batch));
    }

    /** With true, its status and result are kept even if its queue doesn't track tasks. */
    public Task<T> withTrack(boolean track) {
        return with(copy -> copy.track = track);
    }

    private Task<T> with(Consumer<Options> change) {
        Options copy = new Options();
        copy.id = options.id;
        copy.key = options.key;
        copy.dedupeKey = options.dedupeKey;
        copy.headers = options.headers;
        copy.delay = options.delay;
        copy.runAt = options.runAt;
        copy.expiresAt = options.expiresAt;
        copy.timeout = options.timeout;
        copy.maxAttempts = options.maxAttempts;
        copy.priority = options.priority;
        copy.group = options.group;
        copy.dedupeUntil = options.dedupeUntil;
        copy.debounce = options.debounce;
        copy.then = options.then;
        copy.onDead = options.onDead;
        copy.batch = options.batch;
        copy.track = options.track;
        change.accept(copy);
        return new Task<>(type, payload, copy);
    }

    public TaskType<T> type() {
        return type;
    }

    public T payload() {
        return payload;
    }

    public Optional<String> id() {
        return Optional.ofNullable(options.id);
    }

    public Optional<String> key() {
        return Optional.ofNullable(options.key);
    }

    public Optional<String> dedupeKey() {
        return Optional.ofNullable(options.dedupeKey);
    }

    public Map<String, String> headers() {
        return options.headers;
    }

    public Optional<Duration> delay() {
        return Optional.ofNullable(options.delay);
    }

    public Optional<Instant> runAt() {
        return Optional.ofNullable(options.runAt);
    }

    public Optional<Instant> expiresAt() {
        return Optional.ofNullable(options.expiresAt);
    }

    public Optional<Duration> timeout() {
        return Optional.ofNullable(options.timeout);
    }

    public Optional<Integer> maxAttempts() {
        return Optional.ofNullable(options.maxAttempts);
    }

    public Priority priority() {
        return options.priority;
    }

    public Optional<String> group() {
        return Optional.ofNullable(options.group);
    }

    public Optional<DedupeUntil> dedupeUntil() {
        return Optional.ofNullable(options.dedupeUntil);
    }

    public Optional<Debounce> debounce() {
        return Optional.ofNullable(options.debounce);
    }

    public Optional<Task<?>> then() {
        return Optional.ofNullable(options.then);
    }

    public Optional<Task<?>> onDead() {
        return Optional.ofNullable(options.onDead);
    }

    public Optional<String> batch() {
        return Optional.ofNullable(options.batch);
    }

    public boolean track() {
        return options.track;
    }

    /** The options that are set, by name. */
    private Map<String, Object> setOptions() {
        Map<String, Object> set = new LinkedHashMap<>();
        id().ifPresent(value -> set.put("id", value));
        key().ifPresent(value -> set.put("key", value));
        dedupeKey().ifPresent(value -> set.put("dedupeKey", value));
        if (!headers().isEmpty()) {
            set.put("headers", headers());
        }
        delay().ifPresent(value -> set.put("delay", value));
        runAt().ifPresent(value -> set.put("runAt", value));
        expiresAt().ifPresent(value -> set.put("expiresAt", value));
        timeout().ifPresent(value -> set.put("timeout", value));
        maxAttempts().ifPresent(value -> set.put("maxAttempts", value));
        if (priority() != Priority.NORMAL) {
            set.put("priority", priority());
        }
        group().ifPresent(value -> set.put("group", value));
        dedupeUntil().ifPresent(value -> set.put("dedupeUntil", value));
        debounce().ifPresent(value -> set.put("debounce", value));
        then().ifPresent(value -> set.put("then", value));
        onDead().ifPresent(value -> set.put("onDead", value));
        batch().ifPresent(value -> set.put("batch", value));
        if (track()) {
            set.put("track", true);
        }
        return set;
    }

    /** Compares the type, the payload and every option. A payload that is an array is compared by its content. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Task<?> that
                && type.equals(that.type)
                && Objects.deepEquals(payload, that.payload)
                && setOptions().equals(that.setOptions());
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(new Object[] {type, payload, setOptions()});
    }

    @Override
    public String toString() {
        Map<String, Object> set = setOptions();
        Object shown = payload instanceof byte[] bytes ? bytes.length + " bytes" : payload;
        return type + "(" + shown + ")" + (set.isEmpty() ? "" : " " + set);
    }
}
