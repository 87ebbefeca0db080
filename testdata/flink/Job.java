import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** A job that the Host can run. Each must compile against every Flink version of the rig. */
public interface Job {
    /** Adds the job's operators. The spec is a kafkatest.Job, with durations in nanoseconds. */
    void define(StreamExecutionEnvironment env, JsonNode spec) throws Exception;
}
