package flinkx

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect"
)

// serveS3 serves a directory as the bucket "state" in eu-west-1, and denies the
// requests that hold the given text. The SDK can reach nothing but this server.
func serveS3(t *testing.T, dir, denied string) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file := filepath.Join(dir, strings.TrimPrefix(r.URL.Path, "/state"))
		info, err := os.Stat(file)
		switch prefix := r.URL.Query().Get("prefix"); {
		case !strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/"):
			w.Header().Set("X-Amz-Bucket-Region", "eu-west-1")
			w.WriteHeader(http.StatusMovedPermanently)
		case denied != "" && strings.Contains(r.RequestURI, denied):
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Query().Has("list-type"):
			entries, _ := os.ReadDir(filepath.Join(dir, prefix))
			fmt.Fprint(w, "<ListBucketResult>")
			for _, entry := range entries {
				if entry.IsDir() {
					fmt.Fprintf(w, "<CommonPrefixes><Prefix>%s%s/</Prefix></CommonPrefixes>", prefix, entry.Name())
				}
			}
			fmt.Fprint(w, "</ListBucketResult>")
		case err != nil || info.IsDir():
			w.WriteHeader(http.StatusNotFound)
		default:
			http.ServeFile(w, r, file)
		}
	}))
	t.Cleanup(server.Close)
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL_S3": server.URL, "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "false", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_REGION": "", "AWS_PROFILE": "",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
}

const s3Capture = "2.2.0-pooling+compressed+merged"

func TestS3UnderEachOfFlinksSchemes(t *testing.T) {
	id := strings.Repeat("a", 32)
	serveS3(t, filepath.Dir(copyJob(t, s3Capture, id)), "")
	for _, name := range []string{"s3://state/" + id, "s3a://state/" + id + "/chk-1/", "s3p://state/" + id + "/chk-1/_metadata"} {
		c := read(t, name)
		requireCaptured(t, s3Capture, c)
		assert.True(t, c.Latest, name)
	}
	_, err := ReadCheckpoint(t.Context(), "s3://state/absent")
	require.ErrorContains(t, err, "holds no complete checkpoint")
	_, err = ReadCheckpoint(t.Context(), "s3://state")
	require.ErrorContains(t, err, "name one of them: "+id)
}

func TestS3DenialsAreNeverTakenForAbsence(t *testing.T) {
	id := strings.Repeat("a", 32)
	dir, name := filepath.Dir(copyJob(t, s3Capture, id)), "s3://state/"+id+"/chk-1"

	serveS3(t, dir, "list-type")
	assert.False(t, read(t, name).Latest)

	serveS3(t, dir, "taskowned")
	assert.Equal(t, inspect.Denied, read(t, name).Unreadable[0].Reason)

	serveS3(t, dir, "_metadata")
	_, err := ReadCheckpoint(t.Context(), name)
	require.ErrorContains(t, err, "s3:GetObject")
}
