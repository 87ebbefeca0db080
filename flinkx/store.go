package flinkx

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// whole is a length that reaches to the end of a file.
const whole = -1

// A store is a file system. Its errors match [fs.ErrNotExist] and [fs.ErrPermission] where those apply.
type store interface {
	// findFile returns when the file at this path was written. A directory is no file.
	findFile(ctx context.Context, path string) (time.Time, error)
	// open returns part of a file, and how long that part is, if that is known.
	open(ctx context.Context, path string, start, length int64) (io.ReadCloser, int64, error)
	// list returns the names of the directories in a directory.
	list(ctx context.Context, dir string) ([]string, error)
}

// A location is a file or directory in a store.
type location struct {
	store store
	root  string // such as "s3://bucket"; empty for the local disk
	path  string // absolute
}

func (l location) String() string   { return l.root + l.path }
func (l location) parent() location { return location{l.store, l.root, path.Dir(l.path)} }
func (l location) child(name string) location {
	return location{l.store, l.root, path.Join(l.path, name)}
}

func (l location) read(ctx context.Context, start, length int64) ([]byte, error) {
	body, available, err := l.store.open(ctx, l.path, start, length)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", l, err)
	}
	defer body.Close()
	if available < length {
		return nil, fmt.Errorf("%s is truncated", l)
	}
	data := make([]byte, length)
	_, err = io.ReadFull(body, data)
	return data, err
}

// stores turns names into locations. It sets S3 up only when a name needs it.
type stores struct {
	s3 s3Clients
}

// locate takes a name as Flink prints it, which escapes nothing: a URL parser would misread "%" and "#".
func (s *stores) locate(name string) (location, error) {
	scheme, rest, isURI := strings.Cut(name, ":/")
	if !isURI || strings.Contains(scheme, "/") {
		return locateOnDisk(name)
	}
	switch scheme = strings.ToLower(scheme); scheme {
	case "file":
		return locateOnDisk("/" + strings.TrimPrefix(rest, "/localhost/"))
	case "s3", "s3a", "s3p":
		bucket, key, _ := strings.Cut(strings.TrimPrefix(rest, "/"), "/")
		if bucket == "" {
			return location{}, fmt.Errorf("%s names no bucket", name)
		}
		return location{s3Bucket{&s.s3, bucket}, scheme + "://" + bucket, path.Clean("/" + key)}, nil
	}
	return location{}, fmt.Errorf("cannot read from %s://; copy the job's directory to this machine, or pipe its _metadata to -", scheme)
}

func locateOnDisk(name string) (location, error) {
	// A link hides which job directory its checkpoint is in.
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	name, err := filepath.Abs(name)
	return location{store: disk{}, path: filepath.ToSlash(name)}, err
}

type disk struct{}

func (disk) findFile(_ context.Context, path string) (time.Time, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, syscall.ENOTDIR), err == nil && info.IsDir():
		return time.Time{}, fs.ErrNotExist
	case err != nil:
		return time.Time{}, pathless(err)
	default:
		return info.ModTime(), nil
	}
}

func (disk) open(_ context.Context, path string, start, length int64) (io.ReadCloser, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, pathless(err)
	}
	if length != whole && !info.Mode().IsRegular() {
		return nil, 0, errors.New("not a regular file") // opening a pipe would wait for ever
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, pathless(err)
	}
	return struct {
		io.Reader
		io.Closer
	}{section(file, start, length), file}, info.Size() - start, nil
}

func section(file *os.File, start, length int64) io.Reader {
	if length == whole {
		return file // which may be a pipe
	}
	return io.NewSectionReader(file, start, length)
}

func (disk) list(_ context.Context, dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			names = append(names, entry.Name())
		}
	}
	return names, pathless(err)
}

// pathless drops the path from an error, since the caller names it.
func pathless(err error) error {
	if wrapper, ok := errors.AsType[*fs.PathError](err); ok {
		return wrapper.Err
	}
	return err
}
