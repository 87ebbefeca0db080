import java.lang.reflect.Method;

/**
 * Runs "kafka-cluster cluster-id" for each pair of arguments, an address and a
 * properties file, and prints the file with the exit code. One JVM serves them all.
 */
public class EachConfig {
    public static void main(String[] args) throws Exception {
        Method tool = Class.forName("org.apache.kafka.tools.ClusterTool").getDeclaredMethod("mainNoExit", String[].class);
        tool.setAccessible(true);
        for (int i = 0; i < args.length; i += 2) {
            String[] command = {"cluster-id", "--bootstrap-server", args[i], "--config", args[i + 1]};
            System.out.println(args[i + 1] + " exit " + tool.invoke(null, (Object) command));
        }
        System.exit(0);
    }
}
