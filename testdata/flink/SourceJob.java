import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.BoundedOutOfOrdernessWatermarks;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.KafkaSourceBuilder;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;

/**
 * Reads Kafka into event-time windows; see kafkatest.Source. It drops as much as any job with its
 * bound could: the watermark moves with every record, and each window is a millisecond long.
 */
public final class SourceJob implements Job {
    @Override
    public void define(StreamExecutionEnvironment env, JsonNode spec) {
        JsonNode params = spec.get("Params").get("Source");
        List<String> topics = new ArrayList<>();
        params.get("Topics").forEach(topic -> topics.add(topic.asText()));
        KafkaSourceBuilder<String> source = KafkaSource.<String>builder()
                .setBootstrapServers(spec.get("Bootstrap").asText())
                .setTopics(topics)
                .setGroupId(params.get("Group").asText())
                .setValueOnlyDeserializer(new SimpleStringSchema())
                .setProperty("isolation.level", "read_committed")
                .setProperty("enable.metrics.push", "false");
        Duration discovery = duration(params, "Discovery");
        if (!discovery.isZero()) {
            source.setProperty("partition.discovery.interval.ms", Long.toString(discovery.toMillis()));
        }

        Duration bound = duration(params, "Bound");
        WatermarkStrategy<String> strategy = WatermarkStrategy.forGenerator(context -> new Eager(bound));
        Duration idleness = duration(params, "Idleness");
        if (!idleness.isZero()) {
            strategy = strategy.withIdleness(idleness);
        }

        env.fromSource(source.build(), strategy, "kafka").uid("kafka")
                .windowAll(TumblingEventTimeWindows.of(Duration.ofMillis(1)))
                .reduce((first, second) -> first).name("window").uid("window")
                .sinkTo(new DiscardingSink<>()).setParallelism(1);
    }

    private static Duration duration(JsonNode params, String name) {
        return Duration.ofNanos(params.get(name).asLong());
    }

    private static final class Eager extends BoundedOutOfOrdernessWatermarks<String> {
        Eager(Duration bound) {
            super(bound);
        }

        @Override
        public void onEvent(String event, long timestamp, WatermarkOutput output) {
            super.onEvent(event, timestamp, output);
            onPeriodicEmit(output);
        }
    }
}
