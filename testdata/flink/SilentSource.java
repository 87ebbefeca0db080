import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.*;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Emits nothing and never ends, at any parallelism. Flink starts checkpoints only at a source. */
final class SilentSource implements Source<String, SourceSplit, String> {
    public Boundedness getBoundedness() { return Boundedness.CONTINUOUS_UNBOUNDED; }
    public SourceReader<String, SourceSplit> createReader(SourceReaderContext context) { return new Reader(); }
    public SplitEnumerator<SourceSplit, String> createEnumerator(SplitEnumeratorContext<SourceSplit> context) { return new Enumerator(); }
    public SplitEnumerator<SourceSplit, String> restoreEnumerator(SplitEnumeratorContext<SourceSplit> context, String state) { return new Enumerator(); }
    public SimpleVersionedSerializer<SourceSplit> getSplitSerializer() { return new Nothing<>(); }
    public SimpleVersionedSerializer<String> getEnumeratorCheckpointSerializer() { return new Nothing<>(); }

    private static final class Reader implements SourceReader<String, SourceSplit> {
        private final CompletableFuture<Void> never = new CompletableFuture<>();

        public InputStatus pollNext(ReaderOutput<String> output) { return InputStatus.NOTHING_AVAILABLE; }
        public CompletableFuture<Void> isAvailable() { return never; }
        public List<SourceSplit> snapshotState(long checkpoint) { return List.of(); }
        public void start() {}
        public void addSplits(List<SourceSplit> splits) {}
        public void notifyNoMoreSplits() {}
        public void close() {}
    }

    private static final class Enumerator implements SplitEnumerator<SourceSplit, String> {
        public String snapshotState(long checkpoint) { return ""; }
        public void start() {}
        public void handleSplitRequest(int subtask, String host) {}
        public void addSplitsBack(List<SourceSplit> splits, int subtask) {}
        public void addReader(int subtask) {}
        public void close() {}
    }

    private static final class Nothing<T> implements SimpleVersionedSerializer<T> {
        public int getVersion() { return 1; }
        public byte[] serialize(T value) { return new byte[0]; }
        public T deserialize(int version, byte[] bytes) { return null; }
    }
}
