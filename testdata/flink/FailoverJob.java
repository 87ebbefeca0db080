import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.KafkaSourceBuilder;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.common.TopicPartition;

/**
 * Copies Params.Input to the job's topic exactly once, and appends to each record how many it has
 * seen, which is state that a failover must keep. Params.Offsets holds start offsets by partition.
 */
public final class FailoverJob implements Job {
    @Override
    public void define(StreamExecutionEnvironment env, JsonNode spec) throws Exception {
        JsonNode params = spec.get("Params");
        String input = params.get("Input").asText();
        KafkaSourceBuilder<String> source = KafkaSource.<String>builder()
                .setBootstrapServers(spec.get("Bootstrap").asText())
                .setTopics(input)
                .setGroupId(spec.get("Prefix").asText())
                .setProperty("isolation.level", "read_committed")
                .setProperty("enable.metrics.push", "false")
                .setValueOnlyDeserializer(new SimpleStringSchema());
        if (params.has("Offsets")) {
            Map<TopicPartition, Long> offsets = new HashMap<>();
            params.get("Offsets").forEach(offset -> offsets.put(new TopicPartition(input, offsets.size()), offset.asLong()));
            source.setStartingOffsets(OffsetsInitializer.offsets(offsets));
        }
        env.fromSource(source.build(), WatermarkStrategy.noWatermarks(), "input").uid(params.get("SourceUID").asText())
                .map(new Counter()).uid("counter")
                .sinkTo(SinkJob.sink(spec)).name("sink").uid(params.get("SinkUID").asText());
    }

    private static final class Counter implements MapFunction<String, String>, CheckpointedFunction {
        private transient ListState<Long> state;
        private long seen;

        @Override
        public String map(String value) {
            return value + " " + ++seen;
        }

        @Override
        public void snapshotState(FunctionSnapshotContext context) throws Exception {
            state.update(List.of(seen));
        }

        @Override
        public void initializeState(FunctionInitializationContext context) throws Exception {
            state = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("seen", Long.class));
            state.get().forEach(count -> seen += count);
        }
    }
}
