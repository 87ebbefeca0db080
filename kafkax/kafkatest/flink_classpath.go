package kafkatest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

var compiling sync.Mutex

// FlinkClasspath returns the jars of Flink and the connector, and then the
// classes of testdata/flink, which it compiles once.
func FlinkClasspath(version FlinkVersion) (string, error) {
	jars, err := Classpath("flink", "flink.version="+string(version), "connector.version="+connectors[version])
	if err != nil {
		return "", err
	}
	sources, err := filepath.Glob(Testdata("flink", "*.java"))
	if err != nil {
		return "", err
	}
	inputs := []byte(jars)
	for _, source := range sources {
		content, err := os.ReadFile(source)
		if err != nil {
			return "", err
		}
		inputs = append(inputs, content...)
	}
	sum := sha256.Sum256(inputs)
	dir, err := CacheDir(fmt.Sprintf("flink-classes-%x", sum[:6]))
	if err != nil {
		return "", err
	}

	compiling.Lock()
	defer compiling.Unlock()
	if _, err := os.Stat(dir); err != nil {
		partial := fmt.Sprintf("%s.%d", dir, os.Getpid())
		args := append([]string{"-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", jars, "-d", partial}, sources...)
		if out, err := exec.CommandContext(context.Background(), "javac", args...).CombinedOutput(); err != nil {
			return "", fmt.Errorf("compiling for Flink %s: %w\n%s", version, err, out)
		}
		if err := os.Rename(partial, dir); err != nil && !os.IsExist(err) {
			return "", err
		}
	}
	return jars + string(filepath.ListSeparator) + dir, nil
}
