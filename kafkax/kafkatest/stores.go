package kafkatest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// The passwords in testdata/kafka/stores.sh.
const (
	JKSPassword    = "st0re pa$$;=é"
	PKCS12Password = "st0re pa$$;="
	KeyPassword    = "k3y-secret"
)

// Stores is the directory of the files that testdata/kafka/stores.sh makes.
type Stores string

// Path returns the path of one file.
func (s Stores) Path(name string) string { return filepath.Join(string(s), name) }

// Close leaves the files for the next run, since keytool takes seconds to make them.
func (Stores) Close() {}

// SharedStores returns the certificates and keys that tests share.
func SharedStores(tb testing.TB) Stores {
	tb.Helper()
	script := Testdata("kafka", "stores.sh")
	content, err := os.ReadFile(script)
	require.NoError(tb, err)
	dir, err := CacheDir(fmt.Sprintf("stores-%.6x", sha256.Sum256(content)))
	require.NoError(tb, err)

	return Share(tb, "key stores", func() (Stores, error) {
		if _, err := os.Stat(dir); err == nil {
			return Stores(dir), nil
		}
		cmd := exec.CommandContext(tb.Context(), "sh", script)
		cmd.Dir = fmt.Sprintf("%s.%d", dir, os.Getpid())
		if err := os.Mkdir(cmd.Dir, 0o700); err != nil {
			return "", err
		}
		defer os.RemoveAll(cmd.Dir)
		if out, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("%w\n%s", err, out)
		}
		if err := os.Rename(cmd.Dir, dir); err != nil && !os.IsExist(err) { // another package's tests may have been first
			return "", err
		}
		return Stores(dir), nil
	})
}
