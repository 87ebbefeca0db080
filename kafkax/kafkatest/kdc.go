package kafkatest

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A KDC is an Apache Kerby server for EXAMPLE.COM. It knows flink and kafka/localhost.
type KDC struct {
	process *Process
	dir     string
}

// Path returns the path of krb5.conf, broker.keytab, flink.keytab or flink.cache.
func (k *KDC) Path(name string) string { return filepath.Join(k.dir, name) }

// Close stops the server.
func (k *KDC) Close() {
	k.process.Kill()
	_ = os.RemoveAll(k.dir) // it is in the temporary directory
}

// sharedKDC returns the KDC that tests share, and points this process's KRB5_CONFIG at it.
func sharedKDC(tb testing.TB) *KDC {
	tb.Helper()
	return Share(tb, "the KDC", launchKDC)
}

func launchKDC() (*KDC, error) {
	classpath, err := Classpath("kerberos")
	if err != nil {
		return nil, err
	}
	k := new(KDC)
	if k.dir, err = os.MkdirTemp("", "kafkatest-kdc-"); err != nil {
		return nil, err
	}
	_, port, _ := strings.Cut(FreeAddr(), ":")
	if k.process, err = Spawn(Java(context.Background(), classpath, Testdata("kerberos", "Kdc.java"), k.dir, port), k.Path("kdc.log")); err != nil {
		return nil, err
	}
	err = k.process.Await(func() error {
		_, err := os.Stat(k.Path("ready"))
		return err
	})
	if err != nil {
		k.Close()
		return nil, err
	}
	return k, os.Setenv("KRB5_CONFIG", k.Path("krb5.conf"))
}
