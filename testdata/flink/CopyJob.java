import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Copies the topic Params.Input to the job's topic, exactly once. With Params.Poison, no record parses. */
public final class CopyJob implements Job {
    @Override
    public void define(StreamExecutionEnvironment env, JsonNode spec) throws Exception {
        JsonNode params = spec.get("Params");
        KafkaSource<String> source = KafkaSource.<String>builder()
                .setBootstrapServers(spec.get("Bootstrap").asText())
                .setTopics(params.get("Input").asText())
                .setGroupId(spec.get("Prefix").asText())
                .setProperty("partition.discovery.interval.ms", "60000")
                .setValueOnlyDeserializer(params.has("Poison") ? new Choking() : new SimpleStringSchema())
                .build();
        env.fromSource(source, WatermarkStrategy.noWatermarks(), "input").uid(params.get("SourceUID").asText())
                .sinkTo(SinkJob.sink(spec)).name("sink").uid("sink");
    }

    private static final class Choking extends SimpleStringSchema {
        @Override
        public String deserialize(byte[] value) {
            return Long.toString(Long.parseLong("not a number"));
        }
    }
}
