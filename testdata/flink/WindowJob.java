import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;

/**
 * Reads the topic Params.Input, passes each record through the operator "enrich", and writes one
 * record for each value and second of event time to the job's topic, exactly once. Its faults come
 * from its input, and from two more Params: DelayMillis, which enrich spends on each record, and
 * LeakBytes, which it keeps of each. IdleMillis sets the source's idleness.
 */
public final class WindowJob implements Job {
    @Override
    public void define(StreamExecutionEnvironment env, JsonNode spec) throws Exception {
        JsonNode params = spec.get("Params");
        KafkaSource<String> source = KafkaSource.<String>builder()
                .setBootstrapServers(spec.get("Bootstrap").asText())
                .setTopics(params.get("Input").asText())
                .setGroupId(spec.get("Prefix").asText())
                .setProperty("enable.metrics.push", "false")
                .setValueOnlyDeserializer(new SimpleStringSchema())
                .build();
        WatermarkStrategy<String> watermarks = WatermarkStrategy.forBoundedOutOfOrderness(Duration.ofMillis(500));
        if (params.has("IdleMillis")) {
            watermarks = watermarks.withIdleness(Duration.ofMillis(params.get("IdleMillis").asLong()));
        }
        env.fromSource(source, watermarks, "input").uid("input")
                .keyBy(value -> value)
                .map(new Enrich(params.path("DelayMillis").asLong(), params.path("LeakBytes").asInt()))
                .name("enrich").uid("enrich")
                .keyBy(value -> value)
                .window(TumblingEventTimeWindows.of(Duration.ofSeconds(1)))
                .reduce((first, second) -> first)
                .name("window").uid("window")
                .sinkTo(SinkJob.sink(spec)).name("sink").uid("sink");
    }

    private static final class Enrich extends RichMapFunction<String, String> {
        private final long delay;
        private final int leak;

        Enrich(long delay, int leak) {
            this.delay = delay;
            this.leak = leak;
        }

        @Override
        public String map(String value) throws Exception {
            if (delay > 0) {
                Thread.sleep(delay);
            }
            if (leak > 0) {
                getRuntimeContext().getListState(new ListStateDescriptor<>("seen", byte[].class)).add(new byte[leak]);
            }
            return value;
        }
    }
}
