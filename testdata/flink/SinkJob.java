import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.KafkaSinkBuilder;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Writes sequence numbers to Kafka, exactly once. Other jobs may reuse either half. */
public final class SinkJob implements Job {
    @Override
    public void define(StreamExecutionEnvironment env, JsonNode spec) throws Exception {
        numbers(env, spec).sinkTo(sink(spec)).name("sink").uid("sink");
    }

    static DataStream<String> numbers(StreamExecutionEnvironment env, JsonNode spec) {
        return env.fromSource(new SilentSource(), WatermarkStrategy.noWatermarks(), "silence", Types.STRING)
                .uid("silence")
                .transform("numbers", Types.STRING, new Numbers(spec))
                .uid("numbers");
    }

    static KafkaSink<String> sink(JsonNode spec) throws Exception {
        KafkaRecordSerializationSchema<String> records = KafkaRecordSerializationSchema.<String>builder()
                .setTopic(spec.get("Topic").asText())
                .setKeySerializationSchema(new SimpleStringSchema())
                .setValueSerializationSchema(new SimpleStringSchema())
                .build();
        KafkaSinkBuilder<String> sink = KafkaSink.<String>builder()
                .setBootstrapServers(spec.get("Bootstrap").asText())
                .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                .setRecordSerializer(records)
                .setProperty("enable.metrics.push", "false")
                .setProperty("transaction.timeout.ms", Long.toString(spec.get("TransactionTimeout").asLong() / 1_000_000));
        if (!spec.get("Prefix").asText().isEmpty()) {
            sink.setTransactionalIdPrefix(spec.get("Prefix").asText());
        }
        if (spec.get("Pooling").asBoolean()) {
            // By reflection, because connector 3.4 has no such class.
            Class<?> naming = Class.forName("org.apache.flink.connector.kafka.sink.TransactionNamingStrategy");
            KafkaSinkBuilder.class.getMethod("setTransactionNamingStrategy", naming)
                    .invoke(sink, naming.getField("POOLING").get(null));
        }
        return sink.build();
    }
}
