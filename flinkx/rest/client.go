package rest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"example.com/fkinspect/inspect"
)

const (
	// A JobManager serves REST from four threads, and has a job to run besides.
	parallelRequests = 4
	// The longest replies list each subtask of an operator, at about 700 bytes apiece.
	maxReply = 128 << 20
)

// A Client reads one Flink cluster. It is safe for concurrent use.
type Client struct {
	base, page, authorization string
	http                      *http.Client
	requests                  chan struct{}
	cluster                   cluster
}

// URL returns the cluster's address, without credentials.
func (c *Client) URL() string { return c.base }

// Page returns the id of the job whose page in the web UI the URL was, if it was one.
func (c *Client) Page() string { return c.page }

// Close releases the connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// A statusError is a reply other than 200. Its body is dropped: a proxy's may echo credentials.
type statusError int

func (e statusError) Error() string {
	return fmt.Sprintf("it answers %d %s", int(e), http.StatusText(int(e)))
}

var (
	errNotFound = statusError(http.StatusNotFound)
	errNotFlink = errors.New("the reply is not that of Flink's REST API")
	errTooLarge = errors.New("the reply is larger than the limit of 128 MiB")
	errNoTime   = errors.New("no answer in time")
)

// get decodes the reply to one request.
func (c *Client) get(ctx context.Context, path string, reply any) error {
	select {
	case c.requests <- struct{}{}:
		defer func() { <-c.requests }()
	case <-ctx.Done():
		return errNoTime
	}
	err := c.do(ctx, path, reply)
	if err != nil && ctx.Err() != nil {
		return errNoTime
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err // without its URL, which after a redirect may hold a token
	}
	return err
}

func (c *Client) do(ctx context.Context, path string, reply any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base+path, nil)
	if err != nil {
		return err
	}
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", "fkinspect")
	if c.authorization != "" {
		req.Header.Set("Authorization", c.authorization)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return statusError(resp.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	switch {
	case err != nil:
		return err
	case len(body) > maxReply:
		return errTooLarge
	case json.Unmarshal(body, reply) != nil:
		return errNotFlink
	}
	return nil
}

// Reason says what kind of gap an error of the client leaves.
func Reason(err error) inspect.GapReason {
	switch {
	case errors.Is(err, statusError(http.StatusUnauthorized)), errors.Is(err, statusError(http.StatusForbidden)):
		return inspect.Denied
	case errors.Is(err, errNotFound), errors.Is(err, errNotFlink):
		return inspect.Unsupported
	case errors.Is(err, errTooLarge):
		return inspect.Limit
	}
	return inspect.Unreachable
}

func gapOf(scope, what string, err error) inspect.Gap {
	return inspect.Gap{Reason: Reason(err), Scope: scope, Detail: "cannot read " + what + ": " + err.Error()}
}

// millis is a time or a duration as Flink writes it.
type millis int64

func (m millis) time() time.Time { return time.UnixMilli(int64(m)) }

// duration is zero for -1, which means unknown, and for 2^63-1, which means never.
func (m millis) duration() time.Duration {
	if m < 0 || m > millis(1<<63-1)/millis(time.Millisecond) {
		return 0
	}
	return time.Duration(m) * time.Millisecond
}
