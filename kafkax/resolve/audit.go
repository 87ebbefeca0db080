package resolve

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"example.com/fkinspect/inspect/plan"
)

// auditFormat changes only when a field of the audit log changes its meaning or goes away.
const auditFormat = 1

// An AuditLog is a file of JSON Lines. Each request is on disk before it is
// sent, so one without an outcome after it may have reached the broker.
type AuditLog struct {
	Path string

	file   *os.File
	common auditRecord
	sent   sync.Map // the actions that have a request on record
}

type auditRecord struct {
	Format     int       `json:"format"`
	Time       time.Time `json:"time"`
	Event      string    `json:"event"` // "request" or "outcome"
	Run        string    `json:"run"`   // tells apart the runs that share a file
	User       string    `json:"user,omitempty"`
	ClusterID  string    `json:"cluster_id"`
	Checkpoint string    `json:"checkpoint,omitempty"`
	Request    string    `json:"request,omitempty"`
	Broker     string    `json:"broker,omitempty"`
	*plan.Action
}

// OpenAuditLog opens the log for one run on a cluster, under the word of a
// checkpoint if there is one. An empty path means the XDG state directory.
func OpenAuditLog(path, clusterID, checkpoint string) (_ *AuditLog, err error) {
	if path == "" {
		if path, err = defaultAuditPath(); err != nil {
			return nil, auditError(err)
		}
	}
	log := &AuditLog{Path: path, common: auditRecord{Format: auditFormat, Run: rand.Text(), ClusterID: clusterID, Checkpoint: checkpoint}}
	if who, err := user.Current(); err == nil {
		log.common.User = who.Username
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, auditError(err)
	}
	if log.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return nil, auditError(err)
	}
	return log, nil
}

func defaultAuditPath() (string, error) {
	dir := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(dir) { // the specification says to ignore a relative one
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		dir = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(dir, "fkinspect", "audit.jsonl"), nil
}

// Close closes the file. Every record is already on disk.
func (l *AuditLog) Close() { _ = l.file.Close() }

func (l *AuditLog) intent(a *plan.Action, request, broker string) error {
	record := l.common
	record.Event, record.Action, record.Request, record.Broker = "request", a, request, broker
	if err := l.append(record); err != nil {
		return err
	}
	l.sent.Store(a, true)
	return nil
}

// outcome records how the action ended, if any request was sent for it.
func (l *AuditLog) outcome(a *plan.Action) error {
	if _, sent := l.sent.Load(a); !sent {
		return nil
	}
	record := l.common
	record.Event, record.Action = "outcome", a
	return l.append(record)
}

func (l *AuditLog) append(record auditRecord) error {
	record.Time = time.Now().UTC()
	if err := json.NewEncoder(l.file).Encode(record); err != nil { // in one write, so that runs do not interleave
		return auditError(err)
	}
	// A container may log to /dev/stderr, which cannot be synced.
	if err := l.file.Sync(); err != nil && !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return auditError(err)
	}
	return nil
}

func auditError(err error) error {
	return fmt.Errorf("the audit log cannot be written (%w); name another with --audit-log", err)
}
