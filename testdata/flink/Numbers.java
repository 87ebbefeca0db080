import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.streaming.api.operators.*;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Emits "lane number" at a steady rate, and stages the faults of a kafkatest.Job. Each lane counts
 * from 0, and is part of the checkpoint. A subtask starts with one lane and inherits others when
 * the job is scaled down. It must be chained to the sink, so that they share a thread.
 */
final class Numbers extends AbstractStreamOperator<String> implements OneInputStreamOperator<String, String> {
    private final double rate;
    private final long haltAt, failures, failAfter, spoilFrom, spoilTo, restoreMillis;

    private final TreeMap<Long, Long> next = new TreeMap<>();
    private transient ListState<long[]> state;
    private long lane = -1, completed;

    Numbers(JsonNode spec) {
        rate = spec.get("Rate").asDouble();
        haltAt = spec.get("HaltAt").asLong();
        failures = spec.get("Failures").asLong();
        failAfter = spec.get("FailAfter").asLong();
        spoilFrom = spec.get("FailCheckpoints").get(0).asLong();
        spoilTo = spec.get("FailCheckpoints").get(1).asLong();
        restoreMillis = spec.path("Params").path("RestoreMillis").asLong();
        try {
            // Flink 1 chains an operator only if it asks. Flink 2 has no such method, and always does.
            getClass().getMethod("setChainingStrategy", ChainingStrategy.class).invoke(this, ChainingStrategy.ALWAYS);
        } catch (ReflectiveOperationException flink2) {
        }
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        Thread.sleep(restoreMillis);
        state = context.getOperatorStateStore().getUnionListState(new ListStateDescriptor<>("lanes", long[].class));
        completed = context.getRestoredCheckpointId().orElse(0);
        next.put((long) task().getIndexOfThisSubtask(), 0L);
        for (long[] saved : state.get()) {
            if (saved[0] % task().getNumberOfParallelSubtasks() == task().getIndexOfThisSubtask()) {
                next.put(saved[0], saved[1]);
            }
        }
    }

    @Override
    public void open() {
        if (rate > 0) {
            getProcessingTimeService().scheduleWithFixedDelay(now -> emit(), 0, Math.max(1, Math.round(1000 / rate)));
        }
        failIfDue();
    }

    private void emit() {
        lane = next.higherKey(lane) == null ? next.firstKey() : next.higherKey(lane);
        output.collect(new StreamRecord<>(lane + " " + (next.merge(lane, 1L, Long::sum) - 1)));
    }

    @Override
    public void processElement(StreamRecord<String> record) {
        output.collect(record);
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) {
        if (halts(checkpoint)) {
            emit(); // so that the checkpoint promises something
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        List<long[]> lanes = new ArrayList<>();
        next.forEach((lane, number) -> lanes.add(new long[] {lane, number}));
        state.update(lanes);
        if (halts(context.getCheckpointId())) {
            // This is queued before the news that the checkpoint is complete, which thus never arrives.
            getContainingTask().getEnvironment().getMainMailboxExecutor().execute(() -> {
                emit();
                Thread.sleep(Long.MAX_VALUE);
            }, "halt");
        }
    }

    private boolean halts(long checkpoint) {
        return haltAt > 0 && checkpoint >= haltAt;
    }

    /** A failure in the asynchronous part fails the checkpoint and spares the job. */
    @Override
    public OperatorSnapshotFutures snapshotState(long checkpoint, long time, CheckpointOptions options, CheckpointStreamFactory streams) throws Exception {
        OperatorSnapshotFutures futures = super.snapshotState(checkpoint, time, options, streams);
        if (spoilFrom <= checkpoint && checkpoint <= spoilTo) {
            futures.setOperatorStateRawFuture(new FutureTask<>(() -> {
                throw new IOException("staged failure of checkpoint " + checkpoint);
            }));
        }
        return futures;
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) throws Exception {
        super.notifyCheckpointComplete(checkpoint);
        completed = checkpoint;
        failIfDue();
    }

    private void failIfDue() {
        if (task().getAttemptNumber() < failures && completed >= failAfter) {
            getContainingTask().getEnvironment().getMainMailboxExecutor().execute(() -> {
                if (rate > 0) {
                    emit();
                }
                Thread.sleep(300); // lets the record reach the broker, as it would before a real failure
                throw new IllegalStateException("staged failure");
            }, "fail");
        }
    }

    private TaskInfo task() {
        return getRuntimeContext().getTaskInfo();
    }
}
