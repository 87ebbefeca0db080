package demo

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/txn"
)

const (
	maxTimeout = 24 * time.Hour
	jobTimeout = 2 * time.Hour
)

// A job is a Flink job that has checkpointed at a steady pace since it began.
type job struct {
	prefix, topic string
	parallelism   int32
	interval      time.Duration
	began         time.Time
}

// entry returns the id of one subtask and checkpoint, as it was when it was committed.
func (j job) entry(subtask int32, n int64) txn.Entry {
	return txn.Entry{
		ID:         txn.Name{Prefix: j.prefix, Subtask: subtask, N: n}.String(),
		State:      txn.CompleteCommit,
		ProducerID: j.began.Unix()%1000*1_000_000 + n*int64(j.parallelism) + int64(subtask),
		Timeout:    jobTimeout,
		Start:      j.began.Add(time.Duration(n-1) * j.interval),
	}
}

// entries returns every id of the job at a time. The newest of each subtask is open.
func (j job) entries(at time.Time) []txn.Entry {
	newest := int64(at.Sub(j.began)/j.interval) + 1
	var entries []txn.Entry
	for subtask := range j.parallelism {
		for n := int64(1); n < newest; n++ {
			entries = append(entries, j.entry(subtask, n))
		}
		open := j.entry(subtask, newest)
		open.State, open.Partitions = txn.Ongoing, []inspect.Partition{{Topic: j.topic, Number: subtask}}
		entries = append(entries, open)
	}
	return entries
}

func (c *Cluster) stageHealthyJob(context.Context) error {
	j := job{prefix: "clicks-prod", topic: "clicks", parallelism: 3, interval: 3 * time.Second, began: time.Now().Add(-10 * time.Minute)}
	c.coordinator.run(j)
	c.Tries = append(c.Tries, []string{"txn"})
	return c.fake.CreateTopic(j.topic, j.parallelism, nil)
}

func (c *Cluster) stageDeadJob(ctx context.Context) error {
	died := time.Now().Add(-12 * time.Minute)
	j := job{prefix: "orders-prod", topic: "orders", parallelism: 4, interval: 30 * time.Second}
	j.began = died.Add(-811 * j.interval)
	if err := c.leaveOpen(ctx, j, died); err != nil {
		return err
	}
	c.Tries = append(c.Tries, []string{"txn", "--prefix", j.prefix, "--upgrade"}, []string{"abort", "--prefix", j.prefix, "--dry-run"})
	return c.commit(ctx, "billing", j.topic, 0, 0, 0, 0)
}

// leaveOpen stages a job that has not committed since a time.
func (c *Cluster) leaveOpen(ctx context.Context, j job, since time.Time) error {
	if err := c.fake.CreateTopic(j.topic, j.parallelism, nil); err != nil {
		return err
	}
	for _, entry := range j.entries(since) {
		if entry.State != txn.Ongoing {
			c.coordinator.add(entry)
		} else if err := c.open(ctx, entry, entry.Partitions[0], 350); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) stageHang(ctx context.Context) error {
	p := inspect.Partition{Topic: "payments", Number: 1}
	if err := c.fake.CreateTopic(p.Topic, 2, nil); err != nil {
		return err
	}
	if _, err := produce(ctx, c.client, p.Topic, p.Number, 120); err != nil {
		return err
	}
	aborted := txn.Entry{ID: "payments-gateway", State: txn.CompleteAbort, Timeout: time.Minute, Start: time.Now().Add(-3 * time.Hour)}
	if err := c.open(ctx, aborted, p, 2); err != nil {
		return err
	}
	if _, err := produce(ctx, c.client, p.Topic, p.Number, 900); err != nil {
		return err
	}
	c.Tries = append(c.Tries, []string{"abort", "--topic", p.Topic, "--partition", "1"})
	return c.commit(ctx, "fraud-check", p.Topic, 0, 120)
}

// open leaves a transaction open on the partition, and has the coordinator show it as entry.
func (c *Cluster) open(ctx context.Context, entry txn.Entry, p inspect.Partition, records int) error {
	client, err := c.newClient(kgo.TransactionalID(entry.ID), kgo.TransactionTimeout(maxTimeout))
	if err != nil {
		return err
	}
	defer client.Close()
	if err := client.BeginTransaction(); err != nil {
		return err
	}
	first, err := produce(ctx, client, p.Topic, p.Number, records)
	if err != nil {
		return err
	}
	entry.ProducerID, entry.Epoch = first.ProducerID, first.ProducerEpoch
	c.coordinator.add(entry, txn.Write{
		Writer: txn.Writer{ProducerID: entry.ProducerID, Partition: p},
		Epoch:  entry.Epoch, StartOffset: first.Offset, LastSequence: int32(records - 1),
	})
	return nil
}
