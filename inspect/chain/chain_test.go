package chain_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/chain"
)

type subject = inspect.Subject

func finding(check string, s subject, names ...string) inspect.Finding {
	f := inspect.Finding{Check: check, Severity: inspect.Warning, Subject: s, Problem: s.Prefix + s.Group, Names: map[string]string{}}
	for _, name := range names {
		key, value, _ := strings.Cut(name, "=")
		f.Names[key] = value
	}
	return f
}

func note(f inspect.Finding) inspect.Finding { f.Severity = inspect.Info; return f }

// outline words each chain as its checks, each after the index of its cause.
func outline(chains []chain.Chain) (all []string) {
	for _, c := range chains {
		words := c.Links[0].Check
		for _, link := range c.Links[1:] {
			words += fmt.Sprintf(" %d>%s", *link.Cause, link.Check)
		}
		all = append(all, words)
	}
	return all
}

var (
	jobs       = []chain.Job{{ID: "j1", Prefixes: []string{"orders"}, Groups: []string{"orders-in"}}}
	overloaded = finding("job-backpressure", subject{JobID: "j1", Operator: "enrich"})
	expiring   = finding("job-checkpoint-failing", subject{JobID: "j1"}, "phase=start delay")
	overdue    = finding("txn-overdue", subject{Prefix: "orders", ProducerID: new(int64(0))})
	overdue2   = finding("txn-overdue", subject{Prefix: "orders", ProducerID: new(int64(8))})
	billing    = finding("partition-blocked", subject{Group: "billing", ProducerID: new(int64(8))})
	lagging    = finding("partition-lagging", subject{Group: "orders-in", Topic: "in", Partition: new(int32(0))})
)

func TestLinks(t *testing.T) {
	for name, c := range map[string]struct {
		findings []inspect.Finding
		want     []string
	}{
		"from the operator to the reader": {
			[]inspect.Finding{billing, overdue, overdue2, expiring, lagging, overloaded},
			[]string{"job-backpressure 0>job-checkpoint-failing 1>txn-overdue 2>partition-blocked 1>partition-lagging"},
		},
		"through the restarts that failed checkpoints cause": {
			[]inspect.Finding{overdue, finding("job-restart-loop", subject{JobID: "j1"}, "checkpoints=yes"), expiring, overloaded},
			[]string{"job-backpressure 0>job-checkpoint-failing 1>job-restart-loop 2>txn-overdue"},
		},
		"restarts for another reason": {[]inspect.Finding{finding("job-restart-loop", subject{JobID: "j1"}), expiring}, nil},
		"another job's prefix":        {[]inspect.Finding{expiring, finding("txn-overdue", subject{Prefix: "clicks"})}, nil},
		"another job's group":         {[]inspect.Finding{overloaded, finding("partition-lagging", subject{Group: "billing"})}, nil},
		"another transaction":         {[]inspect.Finding{overdue, billing}, nil},
		"another job":                 {[]inspect.Finding{overloaded, finding("job-checkpoint-failing", subject{JobID: "j2"}, "phase=start delay")}, nil},
		"checkpoints that storage refuses": {
			[]inspect.Finding{overloaded, finding("job-checkpoint-failing", subject{JobID: "j1"}, "phase=declined")}, nil,
		},
		"a transaction that its job has passed": {
			[]inspect.Finding{expiring, finding("txn-zombie", subject{Prefix: "orders"}, "left_behind=yes")}, nil,
		},
		"a failover that is over": {[]inspect.Finding{note(finding("job-exception", subject{JobID: "j1"})), overdue}, nil},
		"a job that is down":      {[]inspect.Finding{overdue, finding("job-exception", subject{JobID: "j1"})}, []string{"job-exception 0>txn-overdue"}},
		"findings that name no job": {
			[]inspect.Finding{finding("job-exception", subject{}), finding("txn-overdue", subject{})}, nil,
		},
		"from a size limit to the mirror's lag": {
			[]inspect.Finding{
				finding("mirror-lag", subject{}, "alias=east", "stopped=yes"), finding("mirror-stalled", subject{}, "alias=east", "too_large=yes"),
				finding("mirror-config", subject{}, "alias=east", "retention.ms=yes"), finding("mirror-config", subject{}, "alias=east", "max.message.bytes=yes"),
				finding("mirror-lag", subject{}, "alias=east", "slow=yes"), finding("mirror-lag", subject{}, "alias=west", "stopped=yes"),
			},
			[]string{"mirror-config 0>mirror-stalled 1>mirror-lag"},
		},
		"from a transaction to the mirror's lag": {
			[]inspect.Finding{
				overdue2, finding("mirror-stalled", subject{ProducerID: new(int64(8)), Topic: "in", Partition: new(int32(0))}, "alias=east", "blocked=yes"),
				finding("mirror-lag", subject{Topic: "in", Partition: new(int32(0))}), finding("mirror-lag", subject{Topic: "out"}, "alias=east", "stopped=yes"),
			},
			[]string{"txn-overdue 0>mirror-stalled 1>mirror-lag"},
		},
		"a namesake on the standby": {[]inspect.Finding{billing, finding("txn-hanging", subject{ProducerID: new(int64(8)), Standby: true})}, nil},
		"retention takes from the group that lags, not from another": {
			[]inspect.Finding{
				lagging, finding("partition-expiring", lagging.Subject),
				finding("partition-overrun", subject{Group: "other", Topic: "in", Partition: new(int32(0))}),
			},
			[]string{"partition-lagging 0>partition-expiring"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, chains := chain.Find(c.findings, jobs)
			assert.Equal(t, c.want, outline(chains))
		})
	}
}

func TestEveryFindingIsKeptAndIndexedInAnyOrder(t *testing.T) {
	findings := []inspect.Finding{billing, overdue, overdue2, expiring, lagging, overloaded, finding("txn-hanging", subject{})}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		random.Shuffle(len(findings), func(i, j int) { findings[i], findings[j] = findings[j], findings[i] })
		ordered, chains := chain.Find(findings, jobs)
		require.ElementsMatch(t, findings, ordered)
		require.Len(t, chains, 1)
		require.Len(t, chains[0].Links, 5)
		require.Equal(t, "job-backpressure", chains[0].Links[0].Check)
		for i, link := range chains[0].Links {
			require.True(t, i == 0 || *link.Cause < i)
			for _, index := range link.Findings {
				require.Equal(t, link.Check, ordered[index].Check)
			}
		}
	}
}
