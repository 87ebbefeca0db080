package flinkx

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/checkpoint"
)

// Real checkpoints, each beside the transactions that Kafka had open when it was taken.
const captures = "../testdata/checkpoints"

// metadataOf returns the _metadata files of the captures whose names match.
func metadataOf(tb testing.TB, pattern string) []string {
	tb.Helper()
	checkpoints, _ := filepath.Glob(filepath.Join(captures, pattern, "*", "chk-*", "_metadata"))
	savepoints, _ := filepath.Glob(filepath.Join(captures, pattern, "savepoint-*", "_metadata"))
	files := slices.Concat(checkpoints, savepoints)
	require.NotEmpty(tb, files)
	return files
}

func contentOf(tb testing.TB, file string) []byte {
	tb.Helper()
	data, err := os.ReadFile(file)
	require.NoError(tb, err)
	return data
}

// copyJob copies a capture's job directory to one of this name.
func copyJob(t *testing.T, capture, name string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	dir = filepath.Join(dir, name)
	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Dir(filepath.Dir(metadataOf(t, capture)[0])))))
	return dir
}

func read(t *testing.T, name string) *checkpoint.Checkpoint {
	t.Helper()
	c, err := ReadCheckpoint(t.Context(), name)
	require.NoError(t, err)
	return c
}

// requireCaptured checks a checkpoint against what Kafka said, and against the input of capture/Capture.java.
func requireCaptured(t *testing.T, capture string, c *checkpoint.Checkpoint) {
	t.Helper()
	stem := strings.ReplaceAll(capture, "+", "-")
	var transactions, offsets strings.Builder
	for _, held := range c.Transactions {
		fmt.Fprintln(&transactions, held.ID, held.ProducerID, held.Epoch)
	}
	for _, o := range c.Offsets {
		if o.Next == nil {
			fmt.Fprintln(&offsets, o.Partition, "unread")
		} else {
			fmt.Fprintln(&offsets, o.Partition, *o.Next)
		}
	}
	require.Empty(t, c.Unreadable)
	require.Equal(t, string(contentOf(t, filepath.Join(captures, capture, "open.txt"))), transactions.String())
	require.Equal(t, fmt.Sprintf("%[1]s-in-0 3\n%[1]s-in-1 5\n%[1]s-in-2 unread\n", stem), offsets.String())
	require.Equal(t, []string{stem}, c.Prefixes)
}

func TestRealCheckpointsHoldWhatKafkaHadOpen(t *testing.T) {
	for _, file := range metadataOf(t, "*") {
		capture := strings.Split(filepath.ToSlash(file), "/")[3]
		if strings.Contains(capture, "legacy") {
			continue
		}
		t.Run(capture, func(t *testing.T) {
			c := read(t, file)
			requireCaptured(t, capture, c)
			assert.EqualValues(t, 1, c.ID)
			assert.Equal(t, strings.Contains(file, "savepoint-"), c.Savepoint)
			assert.Equal(t, !c.Savepoint, c.Latest)
			assert.Equal(t, strings.Contains(capture, "pooling"), len(c.Pooling) == 1)
			assert.NotEmpty(t, c.Foreign, "the file sink")
		})
	}
}

func TestLegacyStateIsUnreadableAndNotEmpty(t *testing.T) {
	c := read(t, metadataOf(t, "*-legacy")[0])
	assert.Empty(t, c.Transactions)
	require.Len(t, c.Gaps(checkpoint.Transactions), 1)
	assert.Contains(t, c.Gaps(checkpoint.Transactions)[0].Detail, "FlinkKafkaProducer")
	require.Len(t, c.Gaps(checkpoint.Offsets), 1)
	assert.Contains(t, c.Gaps(checkpoint.Offsets)[0].Detail, "FlinkKafkaConsumer")
}

func TestStateInMissingFilesIsUnreadable(t *testing.T) {
	for _, capture := range []string{"1.20.3-compressed+files", "2.2.0-pooling+compressed+merged"} {
		data := contentOf(t, metadataOf(t, capture)[0])
		alone := filepath.Join(t.TempDir(), "_metadata")
		require.NoError(t, os.WriteFile(alone, data, 0o600))
		piped, err := DecodeCheckpoint(bytes.NewReader(data))
		require.NoError(t, err)

		for _, c := range []*checkpoint.Checkpoint{read(t, alone), piped} {
			assert.Empty(t, c.Transactions)
			require.NotEmpty(t, c.Gaps(checkpoint.Transactions))
			assert.NotEmpty(t, c.Gaps(checkpoint.Offsets))
			assert.Equal(t, inspect.Unreachable, c.Unreadable[0].Reason)
		}
	}
}

func TestEveryWayToNameACheckpoint(t *testing.T) {
	const capture = "2.2.0-pooling+compressed+merged"
	job := copyJob(t, capture, "a b%20#/"+strings.Repeat("f", 32))
	link := filepath.Join(t.TempDir(), "latest")
	require.NoError(t, os.Symlink(job+"/chk-1", link))
	for _, name := range []string{job, job + "/", job + "/chk-1", job + "/chk-1/_metadata", "file:" + job, "file://" + job, "FILE://localhost" + job, link} {
		c := read(t, name)
		requireCaptured(t, capture, c)
		assert.Equal(t, job+"/chk-1/_metadata", c.Path, name)
		assert.True(t, c.Latest, name)
	}
}

func TestOnlyAJobsOwnDirectoryShowsThatACheckpointIsTheLatest(t *testing.T) {
	job := copyJob(t, "1.20.3-plain", strings.Repeat("0", 32))
	require.NoError(t, os.Mkdir(job+"/chk-11", 0o750))
	assert.True(t, read(t, job).Latest, "a checkpoint without _metadata never completed")

	for _, later := range []string{"/chk-9", "/chk-10"} {
		require.NoError(t, os.CopyFS(job+later, os.DirFS(job+"/chk-1")))
	}
	old := read(t, job+"/chk-1")
	assert.False(t, old.Latest)
	assert.Equal(t, job+"/chk-10/_metadata", old.Newer)
	assert.Equal(t, old.Newer, read(t, job).Path)

	require.NoError(t, os.Truncate(old.Newer, 100))
	_, err := ReadCheckpoint(t.Context(), job)
	require.ErrorContains(t, err, "truncated", "an older one must not stand in for it")

	downloads := copyJob(t, "1.20.3-plain", "downloads")
	require.NoError(t, os.RemoveAll(downloads+"/taskowned"))
	assert.False(t, read(t, downloads+"/chk-1").Latest)
	require.NoError(t, os.Mkdir(downloads+"/taskowned", 0o750))
	assert.True(t, read(t, downloads+"/chk-1").Latest, "a whole copy under another name")
}

func TestFindSuccessorLooksInOtherJobsDirectories(t *testing.T) {
	job := copyJob(t, "1.20.3-plain", strings.Repeat("0", 32))
	add := func(id, capture string, written time.Duration) string {
		file := filepath.Join(filepath.Dir(job), strings.Repeat(id, 32), "chk-2", "_metadata")
		require.NoError(t, os.CopyFS(filepath.Dir(file), os.DirFS(filepath.Dir(metadataOf(t, capture)[0]))))
		require.NoError(t, os.Chtimes(file, time.Time{}, time.Now().Add(written)))
		return file
	}
	add("1", "2.2.0-plain", time.Hour)   // another job
	add("2", "1.20.3-plain", -time.Hour) // an earlier run of this one, which got further
	c := read(t, job)
	FindSuccessor(t.Context(), c)
	assert.True(t, c.Latest)

	restored := add("3", "1.20.3-plain", time.Hour)
	FindSuccessor(t.Context(), c)
	assert.False(t, c.Latest)
	assert.Equal(t, restored, c.Newer)
}

func TestBadNamesSayWhatIsWrong(t *testing.T) {
	dir := t.TempDir()
	huge := filepath.Join(dir, "huge")
	require.NoError(t, os.WriteFile(huge, metadataMagic, 0o600))
	require.NoError(t, os.Truncate(huge, maxSize+1))
	require.NoError(t, os.WriteFile(dir+"/empty", nil, 0o600))
	for name, want := range map[string]string{
		dir + "/absent":            "no such file",
		dir:                        "holds no complete checkpoint",
		dir + "/empty":             "it is empty",
		huge:                       "larger than the limit of 2.0 GiB",
		"read_test.go":             "not a Flink _metadata file",
		captures + "/1.20.3-plain": "name one of them",
		"hdfs:///flink/chk-1":      "cannot read from hdfs://",
		"s3://":                    "names no bucket",
	} {
		_, err := ReadCheckpoint(t.Context(), name)
		assert.ErrorContains(t, err, want, name)
	}
}
