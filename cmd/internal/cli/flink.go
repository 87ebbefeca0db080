package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/fkinspect/flinkx/rest"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/job"
)

var errNoFlink = errors.New("name the Flink cluster with --flink, such as --flink http://jobmanager:8081")

// flinkFlags say how to reach a Flink cluster, and which of its jobs is meant.
type flinkFlags struct {
	config         rest.Config
	tokenFile, job string
	prefixes       []string
}

func (f *flinkFlags) register(flags *pflag.FlagSet, usage string) {
	// The URL is checked later, because pflag would quote a bad one, password and all.
	flags.Func("flink", "`URL` of Flink's web UI, "+usage, nonBlank(&f.config.URL))
	flags.Func("job", "`ID` or name of the Flink job, if the cluster has several", nonBlank(&f.job))
	flags.StringVar(&f.tokenFile, "flink-token-file", "",
		"`FILE` with a bearer token for Flink (default $FKINSPECT_FLINK_TOKEN, or user:password in $FKINSPECT_FLINK_AUTH)")
	flags.StringVar(&f.config.CAFile, "flink-ca", "", "PEM `FILE` of the authorities to trust for Flink (default: the system's)")
	flags.StringVar(&f.config.CertFile, "flink-cert", "", "PEM `FILE` of a client certificate for Flink")
	flags.StringVar(&f.config.KeyFile, "flink-key", "", "PEM `FILE` of that certificate's key, unless it is in the same file")
}

// registerPrefixes adds the flag for commands that must know a job's prefixes.
func (f *flinkFlags) registerPrefixes(flags *pflag.FlagSet) {
	namesVar(flags, &f.prefixes, "job-prefix", "the Flink job's transactional id `PREFIX`, if its checkpoint cannot be read from here")
}

// A flinkTarget is a Flink cluster, and the job on it that is meant, if one is.
type flinkTarget struct {
	*rest.Client
	job      string
	prefixes []string
	// args holds the flags that make a printed command reach the cluster. They never hold a secret.
	args []string
}

// open returns nil if no cluster was named.
func (f *flinkFlags) open() (*flinkTarget, error) {
	if f.config == (rest.Config{}) && f.tokenFile == "" && f.job == "" && f.prefixes == nil {
		return nil, nil
	}
	config := f.config
	if config.URL == "" {
		return nil, errNoFlink
	}
	config.Basic, config.Token = os.Getenv("FKINSPECT_FLINK_AUTH"), os.Getenv("FKINSPECT_FLINK_TOKEN")
	if f.tokenFile != "" {
		token, err := readToken(f.tokenFile)
		if err != nil {
			return nil, err
		}
		config.Basic, config.Token = "", token
	}
	client, err := rest.New(config)
	if err != nil {
		return nil, err
	}
	t := &flinkTarget{Client: client, job: cmp.Or(f.job, client.Page()), prefixes: f.prefixes}
	for _, flag := range [][]string{
		{"--flink", client.URL()},
		{"--flink-token-file", f.tokenFile},
		{"--flink-ca", config.CAFile},
		{"--flink-cert", config.CertFile},
		{"--flink-key", config.KeyFile},
	} {
		if flag[1] != "" {
			t.args = append(t.args, flag...)
		}
	}
	return t, nil
}

func readToken(file string) (string, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		// Without the path, in case the token itself was given for it.
		return "", fmt.Errorf("cannot read the file of --flink-token-file: %w", errors.Unwrap(err))
	}
	token, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil || len(bytes.TrimSpace(token)) == 0 {
		return "", fmt.Errorf("%s holds no token", file)
	}
	return string(token), nil
}

// collect reads the target's jobs and their metrics, and shows progress while it waits.
func (t *flinkTarget) collect(ctx context.Context, query job.Query, progress func(string)) (*job.Snapshot, []inspect.Gap, error) {
	query.Job = t.job
	progress("Reading Flink's metrics...")
	snapshot, gaps, err := t.Collect(ctx, query, func() { progress(awaitingMetrics(query)) })
	if err == nil && len(snapshot.Jobs) == 0 {
		err = fmt.Errorf("there is no job on Flink at %s", t.URL())
	}
	return snapshot, gaps, withFlinkHint(err)
}

func awaitingMetrics(query job.Query) string {
	return forUpTo("Waiting for Flink to refresh its metrics", query.Observe)
}

// withFlinkHint names the flag that would cure an error.
func withFlinkHint(err error) error {
	if rest.Reason(err) == inspect.Denied {
		return fmt.Errorf("%w; set FKINSPECT_FLINK_AUTH to user:password, or give a token with --flink-token-file", err)
	}
	if _, untrusted := errors.AsType[x509.UnknownAuthorityError](err); untrusted {
		return fmt.Errorf("%w; name the authority with --flink-ca", err)
	}
	return err
}
