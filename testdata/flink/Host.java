import com.sun.net.httpserver.HttpServer;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.rpc.FatalErrorHandler;
import org.apache.flink.runtime.taskexecutor.TaskExecutor;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A Flink cluster in one JVM, which runs many jobs at once. Its arguments are a loopback port, on
 * which it takes commands as JSON over HTTP, and the cluster's configuration as a JSON object.
 */
public final class Host {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static MiniCluster cluster;

    private interface Command {
        Object run(JsonNode request) throws Exception;
    }

    public static void main(String[] args) throws Exception {
        Configuration config = configuration(JSON.readTree(args[1]));
        cluster = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .setNumSlotsPerTaskManager(config.get(TaskManagerOptions.NUM_TASK_SLOTS))
                .build());
        cluster.start();
        outliveFatalErrors();

        var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0]));
        HttpServer server = HttpServer.create(address, 0);
        server.setExecutor(Executors.newCachedThreadPool());
        serve(server, "/rest", request -> cluster.getRestAddress().get().toString());
        serve(server, "/submit", Host::submit);
        serve(server, "/status", Host::status);
        serve(server, "/cancel", Host::cancel);
        serve(server, "/savepoint", Host::savepoint);
        server.start();
    }

    /**
     * A fenced writer of connector 5.0 may throw again as it closes, which Flink 2 takes for fatal to
     * the TaskManager. That would fail the jobs of other tests too, so here only the task restarts.
     */
    private static void outliveFatalErrors() throws ReflectiveOperationException {
        var taskManagers = MiniCluster.class.getDeclaredField("taskManagers");
        var handler = TaskExecutor.class.getDeclaredField("fatalErrorHandler");
        taskManagers.setAccessible(true);
        handler.setAccessible(true);
        for (Object taskManager : (List<?>) taskManagers.get(cluster)) {
            handler.set(taskManager, (FatalErrorHandler) alreadyLogged -> {});
        }
    }

    private static void serve(HttpServer server, String path, Command command) {
        server.createContext(path, exchange -> {
            int status = 200;
            byte[] reply;
            try {
                reply = JSON.writeValueAsBytes(command.run(JSON.readTree(exchange.getRequestBody())));
            } catch (Throwable failure) {
                var trace = new StringWriter();
                failure.printStackTrace(new PrintWriter(trace));
                status = 500;
                reply = trace.toString().getBytes(StandardCharsets.UTF_8);
            }
            exchange.sendResponseHeaders(status, reply.length);
            exchange.getResponseBody().write(reply);
            exchange.close();
        });
    }

    private static Configuration configuration(JsonNode settings) {
        var config = new Configuration();
        settings.fieldNames().forEachRemaining(key -> config.setString(key, settings.get(key).asText()));
        return config;
    }

    private static JobID id(JsonNode request) {
        return JobID.fromHexString(request.get("ID").asText());
    }

    private static String submit(JsonNode spec) throws Exception {
        var env = new StreamExecutionEnvironment(configuration(spec.get("Config")));
        ((Job) Class.forName(spec.get("Class").asText()).getConstructor().newInstance()).define(env, spec);
        return cluster.submitJob(env.getStreamGraph().getJobGraph()).get().getJobID().toHexString();
    }

    private static Map<String, Object> status(JsonNode request) throws Exception {
        var graph = cluster.getArchivedExecutionGraph(id(request)).get();
        var status = new HashMap<String, Object>();
        status.put("State", graph.getState().name());
        int restarts = 0;
        for (var task : graph.getAllExecutionVertices()) {
            restarts = Math.max(restarts, task.getCurrentExecutionAttempt().getAttemptNumber());
        }
        status.put("Restarts", restarts);
        if (graph.getFailureInfo() != null) {
            status.put("Failure", graph.getFailureInfo().getExceptionAsString());
        }
        var checkpoints = graph.getCheckpointStatsSnapshot();
        if (checkpoints != null) {
            status.put("Completed", checkpoints.getCounts().getNumberOfCompletedCheckpoints());
            // Flink's own count includes those that could not begin, which any job may have as it starts.
            status.put("Failed", checkpoints.getHistory().getCheckpoints().stream().filter(c -> c.getStatus().isFailed()).count());
            var latest = checkpoints.getHistory().getLatestCompletedCheckpoint();
            if (latest != null) {
                status.put("CheckpointID", latest.getCheckpointId());
                status.put("Checkpoint", latest.getExternalPath());
            }
        }
        return status;
    }

    private static Object cancel(JsonNode request) throws Exception {
        if (!cluster.getJobStatus(id(request)).get().isGloballyTerminalState()) {
            cluster.cancelJob(id(request)).get();
        }
        return cluster.requestJobResult(id(request)).get().getNetRuntime();
    }

    private static String savepoint(JsonNode request) throws Exception {
        String dir = request.get("Dir").asText();
        if (!request.get("Stop").asBoolean()) {
            return cluster.triggerSavepoint(id(request), dir, false, SavepointFormatType.CANONICAL).get();
        }
        String path = cluster.stopWithSavepoint(id(request), dir, false, SavepointFormatType.CANONICAL).get();
        cluster.requestJobResult(id(request)).get();
        return path;
    }
}
