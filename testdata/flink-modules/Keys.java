import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collections;
import java.util.jar.JarFile;
import org.apache.flink.configuration.ConfigOption;

/** Prints each configuration key that the class path declares, and "current" or "deprecated". */
public final class Keys {
    public static void main(String[] args) throws Exception {
        for (String path : System.getProperty("java.class.path").split(File.pathSeparator)) {
            if (!new File(path).getName().matches("flink-.*\\.jar")) {
                continue;
            }
            try (var jar = new JarFile(path)) {
                for (var entry : Collections.list(jar.entries())) {
                    if (entry.getName().matches("org/apache/flink/(?!.*shaded).*(Options|FactoryUtil)\\.class")) {
                        print(entry.getName().replace(".class", "").replace('/', '.'));
                    }
                }
            }
        }
    }

    private static void print(String className) throws Exception {
        try {
            for (Field field : Class.forName(className, false, Keys.class.getClassLoader()).getFields()) {
                if (Modifier.isStatic(field.getModifiers()) && field.getType() == ConfigOption.class && field.trySetAccessible()) {
                    var option = (ConfigOption<?>) field.get(null);
                    System.out.println(option.key() + (field.isAnnotationPresent(Deprecated.class) ? " deprecated" : " current"));
                    option.fallbackKeys().forEach(old -> System.out.println(old.getKey() + " deprecated"));
                }
            }
        } catch (LinkageError missingDependency) {
            // Its keys go unlisted, so an article that names one fails the test.
            System.err.println(className + ": " + missingDependency);
        }
    }
}
