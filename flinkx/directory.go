package flinkx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/fkinspect/inspect"
)

// Flink keeps checkpoint N in <job id>/chk-N, and writes this file last.
const metadataFile = "_metadata"

// findMetadata returns the _metadata file that a location stands for.
func findMetadata(ctx context.Context, at location) (location, error) {
	var unseen error // S3 denies a key that is absent to those who may not list
	for _, file := range []location{at, at.child(metadataFile)} {
		_, err := file.store.findFile(ctx, file.path)
		if err == nil {
			return file, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			unseen = fmt.Errorf("cannot read %s: %w", file, err)
		}
		if unseen != nil && !errors.Is(err, fs.ErrPermission) {
			break
		}
	}
	if unseen != nil {
		return location{}, unseen
	}

	names, err := at.store.list(ctx, at.path)
	if err != nil {
		return location{}, fmt.Errorf("cannot read %s: %w", at, err)
	}
	file, found, err := newest(ctx, at, names, 0)
	if found || err != nil {
		return file, err
	}
	inner := slices.DeleteFunc(names, func(name string) bool { return !isJobID(name) && !strings.HasPrefix(name, "savepoint-") })
	if len(inner) > 0 {
		return location{}, fmt.Errorf("%s holds the directories of jobs or savepoints; name one of them: %s", at, inspect.Some(inner, 3))
	}
	return location{}, fmt.Errorf("%s holds no complete checkpoint: there is no %s in it, nor in a chk-N directory in it", at, metadataFile)
}

// newest returns the _metadata of the newest complete checkpoint after the given id among the entries of dir.
func newest(ctx context.Context, dir location, names []string, after int64) (file location, found bool, err error) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return checkpointID(name) <= after })
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(checkpointID(b), checkpointID(a)) })
	for _, name := range names {
		file = dir.child(name).child(metadataFile)
		if _, err := file.store.findFile(ctx, file.path); err == nil {
			return file, true, nil
		} else if !errors.Is(err, fs.ErrNotExist) {
			return location{}, false, fmt.Errorf("cannot read %s: %w", file, err)
		}
	}
	return location{}, false, nil
}

// newerThan looks beside the directory of a checkpoint for a later one. It
// calls this one the latest only if it has seen the whole of the job's own
// directory: a chk-N that was copied somewhere by itself proves nothing.
func newerThan(ctx context.Context, dir location, id int64) (newer string, latest bool) {
	named := checkpointID(path.Base(dir.path))
	if named < 0 {
		return "", false
	}
	job := dir.parent()
	names, err := job.store.list(ctx, job.path)
	if err != nil {
		return "", false
	}
	file, found, err := newest(ctx, job, names, named)
	if found {
		return file.String(), false
	}
	return "", err == nil && named == id && (isJobID(path.Base(job.path)) || slices.Contains(names, "taskowned"))
}

// checkpointID returns the N of a directory named chk-N, or -1.
func checkpointID(name string) int64 {
	digits, ok := strings.CutPrefix(name, "chk-")
	if id, err := strconv.ParseInt(digits, 10, 64); ok && err == nil {
		return id
	}
	return -1
}

func isJobID(name string) bool {
	return len(name) == 32 && strings.Trim(name, "0123456789abcdef") == ""
}
