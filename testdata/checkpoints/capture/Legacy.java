import java.util.Properties;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.connectors.kafka.*;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The consumer and producer that connector 4.0 removed. */
public class Legacy {
    public static void add(DataStream<String> records, String bootstrap, String in, String out) {
        var client = new Properties();
        client.setProperty("bootstrap.servers", bootstrap);
        client.setProperty("group.id", "legacy");
        client.setProperty("transaction.timeout.ms", "900000");
        KafkaSerializationSchema<String> schema = (value, timestamp) -> new ProducerRecord<>(out, value.getBytes());
        records.addSink(new FlinkKafkaProducer<>(out, schema, client, FlinkKafkaProducer.Semantic.EXACTLY_ONCE));
        records.getExecutionEnvironment().addSource(new FlinkKafkaConsumer<>(in, new SimpleStringSchema(), client)).print();
    }
}
