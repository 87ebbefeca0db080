package kafkatest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

type program string

func (p program) Close() { _ = os.RemoveAll(filepath.Dir(string(p))) }

// Program returns the path of the fkinspect binary, built once and as users build it.
func Program(tb testing.TB) string {
	tb.Helper()
	return string(Share(tb, "fkinspect", buildProgram))
}

func buildProgram() (program, error) {
	dir, err := os.MkdirTemp("", "fkinspect-")
	if err != nil {
		return "", err
	}
	file := filepath.Join(dir, "fkinspect")
	return program(file), exec.CommandContext(context.Background(), "go", "build", "-o", file, "example.com/fkinspect/cmd/fkinspect").Run()
}
