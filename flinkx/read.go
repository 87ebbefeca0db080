// Package flinkx reads what Flink leaves behind, without a JVM.
package flinkx

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"example.com/fkinspect/inspect/checkpoint"
)

// maxSize is the most that is read of a _metadata file, and again of the files
// beside it that hold source and sink state. All of it is held in memory.
const maxSize = 2 << 30

const parallelReads = 16

var (
	errTooLarge  = fmt.Errorf("it is larger than the limit of %s", humanize.IBytes(maxSize))
	errStateFile = errors.New("cannot read a file that holds them")
)

// ReadCheckpoint reads a checkpoint or savepoint. The name is that of its
// _metadata file, of its directory, or of its job's directory, which stands for
// the newest complete checkpoint there. It is a local path or a file:, s3:,
// s3a: or s3p: URI.
func ReadCheckpoint(ctx context.Context, name string) (*checkpoint.Checkpoint, error) {
	var stores stores
	at, err := stores.locate(name)
	if err != nil {
		return nil, err
	}
	file, err := findMetadata(ctx, at)
	if err != nil {
		return nil, err
	}
	c, err := stores.read(ctx, file)
	if err != nil {
		return nil, err
	}
	c.Newer, c.Latest = newerThan(ctx, file.parent(), c.ID)
	return c, nil
}

func (s *stores) read(ctx context.Context, file location) (*checkpoint.Checkpoint, error) {
	m, err := readMetadata(ctx, file)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", file, err)
	}
	m.load(func(h handle) ([]byte, error) { return s.readState(ctx, file.parent(), h) })

	c := m.contents()
	c.Path = file.String()
	return c, nil
}

// DecodeCheckpoint reads a _metadata file by itself. State in other files is unreadable.
func DecodeCheckpoint(r io.Reader) (*checkpoint.Checkpoint, error) {
	m, err := decodeMetadata(r, 0)
	if err != nil {
		return nil, err
	}
	m.load(func(handle) ([]byte, error) { return nil, errors.New("give the checkpoint's directory instead") })
	c := m.contents()
	c.Path = "-"
	return c, nil
}

func readMetadata(ctx context.Context, file location) (*metadata, error) {
	body, size, err := file.store.open(ctx, file.path, 0, whole)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return decodeMetadata(body, size)
}

// decodeMetadata looks at the start first, so that a huge foreign file is refused at once.
func decodeMetadata(r io.Reader, size int64) (*metadata, error) {
	var data bytes.Buffer
	if _, err := io.CopyN(&data, r, int64(len(metadataMagic))); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch {
	case data.Len() == 0:
		return nil, errors.New("it is empty")
	case !bytes.HasPrefix(metadataMagic, data.Bytes()):
		return nil, errNotMetadata
	case size > maxSize:
		return nil, errTooLarge
	}
	data.Grow(int(size) + bytes.MinRead)
	if _, err := data.ReadFrom(io.LimitReader(r, maxSize)); err != nil {
		return nil, err
	}
	if data.Len() > maxSize {
		return nil, errTooLarge
	}
	return parseMetadata(data.Bytes())
}

// load reads the streams that are not inline, where they have something to decode.
func (m *metadata) load(read func(handle) ([]byte, error)) {
	var group errgroup.Group
	group.SetLimit(parallelReads)
	budget := int64(maxSize)
	for _, op := range m.operators {
		for _, s := range op.streams {
			if s.file == "" || max(s.states[readerState].count, s.states[writerState].count, s.states[committerState].count) == 0 {
				continue
			}
			if s.start < 0 || s.size <= 0 || s.size > budget {
				s.err = fmt.Errorf("%w: it claims %d bytes, and the limit for all is %s", errStateFile, s.size, humanize.IBytes(maxSize))
				continue
			}
			budget -= s.size
			group.Go(func() (err error) {
				if s.data, err = read(s.handle); err != nil {
					s.err = fmt.Errorf("%w: %w", errStateFile, err)
				}
				return nil
			})
		}
	}
	_ = group.Wait() // each stream keeps its own error
}

// readState reads a stream of the checkpoint in dir from its file.
//
// Merged files are named by absolute URIs, as the job saw them. They are looked
// for in this job directory first, since it may be a copy or another mount.
// Flink names them by UUID, so no other file can pass for one.
func (s *stores) readState(ctx context.Context, dir location, h handle) ([]byte, error) {
	if h.relative {
		return dir.child(path.Base(h.file)).read(ctx, h.start, h.size)
	}
	for _, part := range []string{"/taskowned/", "/shared/", "/chk-"} {
		if at := strings.LastIndex(h.file, part); at >= 0 {
			if data, err := dir.parent().child(h.file[at:]).read(ctx, h.start, h.size); !errors.Is(err, fs.ErrNotExist) {
				return data, err
			}
		}
	}
	file, err := s.locate(h.file)
	if err != nil {
		return nil, err
	}
	return file.read(ctx, h.start, h.size)
}
