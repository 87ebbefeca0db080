package kafkax

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"

	"example.com/fkinspect/inspect"
)

// A task is a kind of read, in the words that a gap uses when it fails.
type task struct {
	what string // completes "cannot ..."
	acl  string // completes "it needs ..."
}

// gapLog gathers what could not be read. Failures with one cause become one
// gap, however many topics they hit. The zero value is ready, and is safe for
// concurrent use.
type gapLog struct {
	mu     sync.Mutex
	scopes map[gapCause]map[string]bool
	moved  bool
}

type gapCause struct {
	reason       inspect.GapReason
	kind, detail string
}

// fail records that a task failed on the resource of this kind and name.
func (g *gapLog) fail(t task, kind, name string, err error) {
	reason, why := reasonFor(err), err.Error()
	if code, ok := errors.AsType[*kerr.Error](err); ok {
		why = code.Message
	}
	if reason == inspect.Denied {
		why = "it needs " + t.acl
	}
	g.add(reason, kind, name, fmt.Sprintf("cannot %s: %s", t.what, why))
	if isMove(err) {
		g.noteMove()
	}
}

// failBroker records that a broker did not answer a request at all. Every task
// fails in the same way then, so the gap names a task only if the broker lacks it.
func (g *gapLog) failBroker(t task, b *Broker, err error) {
	if _, answered := errors.AsType[*kerr.Error](err); answered || errors.Is(err, errUnsupported) {
		g.fail(t, "broker", b.Addr, err)
		return
	}
	g.add(inspect.Unreachable, "broker", b.Addr, "cannot read what this broker leads or coordinates: "+err.Error())
}

func (g *gapLog) add(reason inspect.GapReason, kind, name, detail string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	cause := gapCause{reason, kind, detail}
	if g.scopes == nil {
		g.scopes = map[gapCause]map[string]bool{}
	}
	if g.scopes[cause] == nil {
		g.scopes[cause] = map[string]bool{}
	}
	g.scopes[cause][name] = true
}

// noteMove records that something moved during the reads, so reading again may give a better answer.
func (g *gapLog) noteMove() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.moved = true
}

// list returns the gaps. Call it once the reads are over.
func (g *gapLog) list() []inspect.Gap {
	var gaps []inspect.Gap
	for cause, names := range g.scopes {
		scope := cause.kind + " " + inspect.Some(slices.Sorted(maps.Keys(names)), 5)
		gaps = append(gaps, inspect.Gap{Reason: cause.reason, Scope: scope, Detail: cause.detail})
	}
	slices.SortFunc(gaps, func(a, b inspect.Gap) int {
		return cmp.Or(cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.Detail, b.Detail))
	})
	return gaps
}

// allDenied reports whether there are gaps, and ACLs cause every one.
func (g *gapLog) allDenied() bool {
	gaps := g.list()
	return len(gaps) > 0 && !slices.ContainsFunc(gaps, func(gap inspect.Gap) bool { return gap.Reason != inspect.Denied })
}

func reasonFor(err error) inspect.GapReason {
	switch {
	case isAny(err, kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed,
		kerr.ClusterAuthorizationFailed, kerr.TransactionalIDAuthorizationFailed):
		return inspect.Denied
	case isAny(err, errUnsupported, kerr.UnsupportedVersion):
		return inspect.Unsupported
	default:
		return inspect.Unreachable
	}
}

// isMove reports whether the error comes from a leader or coordinator that is
// changing, or from a topic that was just created, deleted or trimmed.
func isMove(err error) bool {
	return isAny(err, kerr.NotLeaderForPartition, kerr.FencedLeaderEpoch, kerr.UnknownLeaderEpoch,
		kerr.OffsetNotAvailable, kerr.OffsetOutOfRange, kerr.UnknownTopicOrPartition, kerr.UnknownTopicID,
		kerr.NotCoordinator, kerr.CoordinatorLoadInProgress, errTwoCoordinators)
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

// merge adds the gaps of another log, whose reads are over, except those with these reasons.
func (g *gapLog) merge(other *gapLog, except ...inspect.GapReason) {
	for cause, names := range other.scopes {
		for name := range names {
			if !slices.Contains(except, cause.reason) {
				g.add(cause.reason, cause.kind, name, cause.detail)
			}
		}
	}
	if other.moved {
		g.noteMove()
	}
}

// failPartition records a partition's error. An ACL applies to the whole topic.
func (g *gapLog) failPartition(t task, p inspect.Partition, err error) {
	if reasonFor(err) == inspect.Denied {
		g.fail(t, "topic", p.Topic, err)
		return
	}
	g.fail(t, "partition", p.String(), err)
}
