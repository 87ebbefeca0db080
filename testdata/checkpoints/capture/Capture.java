import java.nio.file.*;
import java.util.*;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.*;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.connector.kafka.sink.*;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.minicluster.*;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Takes one checkpoint of a Kafka-to-Kafka job for each variant, and writes beside it what Kafka
 * said just before: the truth that the reader is tested against. See capture.sh.
 *
 * <p>The input has 3 records in partition 0, 5 in partition 1 and none in partition 2. The job also
 * has a source and a sink that are not Kafka's.
 */
public class Capture {
    static final Map<String, Map<String, String>> VARIANTS = Map.of(
            "compressed", Map.of("execution.checkpointing.snapshot-compression", "true"),
            "files", Map.of("state.storage.fs.memory-threshold", "0"),
            "merged", Map.of("execution.checkpointing.file-merging.enabled", "true"),
            "unaligned", Map.of("execution.checkpointing.unaligned.enabled", "true"),
            "rocksdb", Map.of("state.backend.type", "rocksdb", "state.backend.incremental", "true"),
            "changelog", Map.of("state.changelog.enabled", "true", "state.changelog.storage", "filesystem",
                    "state.changelog.dstl.dfs.base-path", "file:///tmp/checkpoints/changelog", "dstl.dfs.base-path", "file:///tmp/checkpoints/changelog"));

    /** The arguments are the bootstrap address, the Flink version and the variants, such as "compressed+files". */
    public static void main(String[] args) throws Exception {
        for (String variant : Arrays.copyOfRange(args, 2, args.length)) {
            capture(args[0], args[1] + "-" + variant, Set.of(variant.split("\\+")));
        }
        System.exit(0);
    }

    static void capture(String bootstrap, String name, Set<String> traits) throws Exception {
        String stem = name.replace('+', '-'), in = stem + "-in", out = stem + "-out", dir = "/tmp/checkpoints/" + name;
        Map<String, Object> client = Map.of("bootstrap.servers", bootstrap);
        Admin admin = Admin.create(client);
        admin.createTopics(List.of(new NewTopic(in, 3, (short) 1), new NewTopic(out, 1, (short) 1))).all().get();
        try (var producer = new KafkaProducer<>(client, new StringSerializer(), new StringSerializer())) {
            for (int i = 0; i < 8; i++) {
                producer.send(new ProducerRecord<>(in, i < 3 ? 0 : 1, null, "record " + i)).get();
            }
        }

        var config = Configuration.fromMap(Map.of("parallelism.default", "2", "pipeline.max-parallelism", "4",
                "execution.checkpointing.interval", "1000 h", "state.checkpoints.dir", "file://" + dir,
                "execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION",
                "taskmanager.memory.segment-size", "4 kb", "rest.bind-address", "127.0.0.1", "rest.bind-port", "0"));
        traits.forEach(trait -> VARIANTS.getOrDefault(trait, Map.of()).forEach(config::setString));
        var env = new StreamExecutionEnvironment(config);
        var source = KafkaSource.<String>builder().setBootstrapServers(bootstrap).setTopics(in)
                .setValueOnlyDeserializer(new SimpleStringSchema()).build();
        DataStream<String> records = env.fromSource(source, WatermarkStrategy.noWatermarks(), "orders").uid("orders")
                .keyBy(value -> value).reduce((a, b) -> b);
        records.sinkTo(FileSink.forRowFormat(new org.apache.flink.core.fs.Path("/tmp/checkpoints/archive"), new SimpleStringEncoder<String>()).build()).name("archive");
        if (traits.contains("legacy")) {
            Class.forName("Legacy").getMethod("add", DataStream.class, String.class, String.class, String.class).invoke(null, records, bootstrap, in, out);
        } else {
            records.sinkTo(sink(bootstrap, out, stem, traits.contains("pooling"))).name("payments").uid("payments");
        }
        if (traits.contains("unaligned")) { // a slow consumer keeps records in flight
            env.fromSequence(0, Long.MAX_VALUE).rebalance().filter(n -> { Thread.sleep(20); return false; }).print();
        }

        try (var flink = new MiniCluster(new MiniClusterConfiguration.Builder().setConfiguration(config).setNumSlotsPerTaskManager(2).build())) {
            flink.start();
            JobID job = flink.submitJob(env.getStreamGraph().getJobGraph()).get().getJobID();
            var partition = new TopicPartition(out, 0);
            while (admin.listOffsets(Map.of(partition, OffsetSpec.latest())).all().get().get(partition).offset() < 8) {
                Thread.sleep(200);
            }
            Thread.sleep(2000); // until every task runs
            var truth = new TreeSet<String>();
            for (var listed : admin.listTransactions(new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING))).all().get()) {
                var open = admin.describeTransactions(List.of(listed.transactionalId())).all().get().get(listed.transactionalId());
                if (open.topicPartitions().contains(partition)) {
                    truth.add(listed.transactionalId() + " " + open.producerId() + " " + open.producerEpoch());
                }
            }
            if (traits.contains("savepoint")) {
                flink.stopWithSavepoint(job, "file://" + dir, true, SavepointFormatType.CANONICAL).get();
            } else if (traits.contains("native")) {
                flink.triggerSavepoint(job, "file://" + dir, false, SavepointFormatType.NATIVE).get();
            } else {
                flink.triggerCheckpoint(job).get();
            }
            Files.write(Path.of(dir, "open.txt"), truth);
        }
    }

    static KafkaSink<String> sink(String bootstrap, String topic, String prefix, boolean pooling) throws Exception {
        var sink = KafkaSink.<String>builder().setBootstrapServers(bootstrap).setTransactionalIdPrefix(prefix)
                .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE).setProperty("transaction.timeout.ms", "900000")
                .setRecordSerializer(KafkaRecordSerializationSchema.<String>builder().setTopic(topic).setValueSerializationSchema(new SimpleStringSchema()).build());
        if (pooling) {
            Class<?> naming = Class.forName("org.apache.flink.connector.kafka.sink.TransactionNamingStrategy");
            KafkaSinkBuilder.class.getMethod("setTransactionNamingStrategy", naming).invoke(sink, naming.getField("POOLING").get(null));
        }
        return sink.build();
    }
}
