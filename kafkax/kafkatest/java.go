package kafkatest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
)

// quickJVM trades peak speed for a quick start and a small heap.
var quickJVM = []string{"-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xmx1g", "-Xms128m"}

// Testdata returns the path of a file in the repository's testdata directory.
func Testdata(elem ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", "..", "testdata"}, elem...)...)
}

// CacheDir returns a path in the directory that is kept between runs.
func CacheDir(name string) (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	root = filepath.Join(root, "fkinspect-test")
	return filepath.Join(root, name), os.MkdirAll(root, 0o750)
}

var resolving sync.Mutex

// Classpath resolves the dependencies of testdata/<project>/pom.xml with the
// given Maven properties ("name=value"), once, and returns them as a class path.
func Classpath(project string, properties ...string) (string, error) {
	pom := Testdata(project, "pom.xml")
	content, err := os.ReadFile(pom)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(append(content, strings.Join(properties, " ")...))
	dir, err := CacheDir(fmt.Sprintf("%s-%x", project, sum[:6]))
	if err != nil {
		return "", err
	}

	resolving.Lock()
	defer resolving.Unlock()
	if _, err := os.Stat(dir); err != nil {
		// An interrupted download must not pass for a complete one.
		partial := fmt.Sprintf("%s.%d", dir, os.Getpid())
		args := []string{"-B", "-q", "-f", pom, "dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=" + partial}
		for _, property := range properties {
			args = append(args, "-D"+property)
		}
		if out, err := exec.CommandContext(context.Background(), "mvn", args...).CombinedOutput(); err != nil {
			return "", fmt.Errorf("resolving %s: %w\n%s", pom, err, out)
		}
		if err := os.Rename(partial, dir); err != nil && !os.IsExist(err) {
			return "", err
		}
	}
	return filepath.Join(dir, "*"), nil
}

// Java returns the command that runs a JVM, which ends when this process does.
// The arguments are JVM options, the main class, and the arguments of that class.
func Java(ctx context.Context, classpath string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "java", append(append([]string{"-cp", classpath}, quickJVM...), args...)...)
	dieWithParent(cmd)
	return cmd
}

// A Process is a server that runs in the background and logs to a file.
type Process struct {
	LogFile string

	cmd    *exec.Cmd
	exited chan struct{}
}

// Spawn starts the command, and appends its output to logFile.
func Spawn(cmd *exec.Cmd, logFile string) (*Process, error) {
	log, err := os.OpenFile(logFile, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{LogFile: logFile, cmd: cmd, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // tests kill their processes, so the status says nothing
		close(p.exited)
	}()
	return p, nil
}

// Kill ends the process at once, as a crash does.
func (p *Process) Kill() { p.signal(syscall.SIGKILL); <-p.exited }

// Stop asks the process to shut down, and waits until it has.
func (p *Process) Stop() { p.signal(syscall.SIGTERM); <-p.exited }

// Freeze suspends the process. Its sockets stay open, and nothing answers.
func (p *Process) Freeze() { p.signal(syscall.SIGSTOP) }

// Thaw resumes a frozen process.
func (p *Process) Thaw() { p.signal(syscall.SIGCONT) }

func (p *Process) signal(s syscall.Signal) {
	_ = p.cmd.Process.Signal(s) // fails only if the process has already ended
}

// Await calls try until it returns nil. If the process ends first, or time
// runs out, the error holds the end of its log.
func (p *Process) Await(try func() error) error {
	var err error
	_ = poll(func() error {
		err = try()
		select {
		case <-p.exited:
			return nil
		default:
			return err
		}
	})
	if err != nil {
		log, _ := os.ReadFile(p.LogFile)
		return fmt.Errorf("%w; its log ends:\n%s", err, log[max(0, len(log)-4000):])
	}
	return nil
}
