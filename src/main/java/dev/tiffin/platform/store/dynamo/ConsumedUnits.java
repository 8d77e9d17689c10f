package dev.tiffin.platform.store.dynamo;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tiffin.platform.store.dynamo.DynamoDatabase.Workload;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.DoubleAdder;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.model.BatchGetItemResponse;
import software.amazon.awssdk.services.dynamodb.model.ConsumedCapacity;
import software.amazon.awssdk.services.dynamodb.model.DeleteItemResponse;
import software.amazon.awssdk.services.dynamodb.model.GetItemResponse;
import software.amazon.awssdk.services.dynamodb.model.PutItemResponse;
import software.amazon.awssdk.services.dynamodb.model.QueryResponse;
import software.amazon.awssdk.services.dynamodb.model.ScanResponse;

/**
 * The capacity units that DynamoDB says each kind of work has used. It reports none for a write whose condition fails,
 * though it charges for one. Safe on any thread.
 */
public final class ConsumedUnits implements MeterBinder {
    private final Map<Workload, DoubleAdder> reads = new EnumMap<>(Workload.class);
    private final Map<Workload, DoubleAdder> writes = new EnumMap<>(Workload.class);

    public ConsumedUnits() {
        for (Workload workload : Workload.values()) {
            reads.put(workload, new DoubleAdder());
            writes.put(workload, new DoubleAdder());
        }
    }

    void addRead(Workload workload, Object reply) {
        requireNonNull(reads.get(workload)).add(unitsOf(reply));
    }

    void addWrite(Workload workload, Object reply) {
        requireNonNull(writes.get(workload)).add(unitsOf(reply));
    }

    private static double unitsOf(Object reply) {
        if (reply instanceof QueryResponse query) {
            return units(query.consumedCapacity());
        } else if (reply instanceof GetItemResponse get) {
            return units(get.consumedCapacity());
        } else if (reply instanceof PutItemResponse put) {
            return units(put.consumedCapacity());
        } else if (reply instanceof DeleteItemResponse delete) {
            return units(delete.consumedCapacity());
        } else if (reply instanceof ScanResponse scan) {
            return units(scan.consumedCapacity());
        } else if (reply instanceof BatchGetItemResponse batch) {
            return batch.consumedCapacity().stream()
                    .mapToDouble(ConsumedUnits::units)
                    .sum();
        }
        return 0;
    }

    private static double units(@Nullable ConsumedCapacity consumed) {
        return consumed == null ? 0 : requireNonNullElse(consumed.capacityUnits(), 0.0);
    }

    @Override
    public void bindTo(MeterRegistry meters) {
        Map.of("read", reads, "write", writes)
                .forEach((kind, byWork) -> byWork.forEach(
                        (workload, units) -> FunctionCounter.builder("tiffin.store.units", units, DoubleAdder::sum)
                                .tags("kind", kind, "work", workload.name().toLowerCase(Locale.ROOT))
                                .register(meters)));
    }
}
