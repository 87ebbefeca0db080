package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"reflect"
	"slices"
	"sync"
	"time"

	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/chain"
	"example.com/fkinspect/inspect/job"
	"example.com/fkinspect/inspect/partitions"
	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kafkax"
)

// wholeCluster names the part of the check that needs no file.
const wholeCluster = "cluster"

// examine asks Flink first, since its answers settle verdicts on Kafka, and then
// reads Kafka's parts side by side. Only the cluster as a whole can fail it.
func (c *checkRun) examine(ctx context.Context, cluster *kafkax.Cluster, stderr io.Writer, status *render.Status) (*render.Document, error) {
	defer status.Clear()
	jobs := c.askFlink(ctx, status)

	var wg sync.WaitGroup
	for _, j := range jobs {
		if len(j.source.Topics) > 0 {
			wg.Go(func() { j.examineSource(ctx, cluster, c.observe) })
		}
	}
	var mirrored *render.Document
	var mirrorErr error
	wg.Go(func() { mirrored, mirrorErr = c.examineMirror(ctx, cluster, stderr) })
	whole, err := c.examineCluster(ctx, cluster, jobs, status)
	wg.Wait()
	if err = cmp.Or(err, mirrorErr); err != nil {
		return nil, err
	}

	doc := &render.Document{Cluster: c.address(), Transactions: whole.Transactions, Prefixes: whole.Prefixes, Partitions: whole.Partitions}
	c.add(doc, wholeCluster, whole)
	if c.add(doc, "mirror", mirrored); mirrored != nil {
		doc.Mirror, doc.StartOffsets, doc.Failover = mirrored.Mirror, mirrored.StartOffsets, mirrored.Failover
	}
	var wiring []chain.Job
	for i, j := range jobs {
		c.add(doc, fmt.Sprint("flink ", i), j.onFlink)
		c.add(doc, fmt.Sprint("source ", i), j.atSource)
		doc.Gaps = append(doc.Gaps, j.stopped...)
		if j.job != nil {
			wiring = append(wiring, chain.Job{ID: j.job.ID, Prefixes: j.prefixes, Groups: slices.DeleteFunc(slices.Clone(j.groups), c.shared), Topics: j.source.Topics})
		}
	}
	for i := range doc.Findings {
		f := &doc.Findings[i]
		if n := slices.IndexFunc(jobs, func(j *jobRound) bool { return j.job != nil && j.job.ID == f.Subject.JobID }); n >= 0 {
			f.Next = jobs[n].target.nextArgs(f.Next)
		}
	}
	return doc, c.finish(doc, wiring)
}

// add adds what one part of the check found. The part may be nil.
func (c *checkRun) add(doc *render.Document, name string, part *render.Document) {
	if part == nil {
		return
	}
	if c.lingering[name] == nil {
		c.lingering[name] = &lingering{}
	}
	for _, f := range c.lingering[name].update(part.Report, time.Now()) {
		if f.Problem != "" && name != wholeCluster {
			f.Problem += " (" + name + ")" // two jobs' idle partitions are two problems
		}
		// Each job of a Flink cluster finds the same fault in its configuration.
		if f.Subject.Key == "" || !slices.ContainsFunc(doc.Findings, func(other inspect.Finding) bool { return reflect.DeepEqual(f, other) }) {
			doc.Findings = append(doc.Findings, f)
		}
	}
	for _, gap := range part.Gaps {
		if !slices.Contains(doc.Gaps, gap) {
			doc.Gaps = append(doc.Gaps, gap)
		}
	}
	doc.Jobs, doc.EventTime = append(doc.Jobs, part.Jobs...), append(doc.EventTime, part.EventTime...)
}

func (c *checkRun) examineCluster(ctx context.Context, cluster *kafkax.Cluster, jobs []*jobRound, status *render.Status) (*render.Document, error) {
	transactions, groups := c.transactions, c.groups
	transactions.Observe, transactions.Flink = c.observe, &job.Owners{}
	groups.Observe, groups.Jobs = c.observe, map[string]*job.Reading{}
	for _, j := range jobs {
		transactions.Prefixes = append(transactions.Prefixes, j.prefixes...)
		if j.job != nil {
			transactions.Flink.Add(j.job, j.prefixes...)
		}
		for _, group := range j.groups {
			if groups.Jobs[group] = j.reading; c.shared(group) {
				groups.Jobs[group] = nil
			}
		}
	}

	status.Show("Reading Kafka...")
	overview, err := cluster.Overview(ctx, transactions, groups, func() {
		status.Show(forUpTo("Watching for signs of life", c.observe))
	})
	if err != nil {
		return nil, err
	}
	c.transactions.Earlier = overview.Transactions.Remember()
	doc := transactionsDocument(overview.Transactions, overview.Gaps)
	doc.Findings = append(doc.Findings, partitions.Checks.Run(partitions.Assess(overview.Positions))...)
	doc.Partitions = overview.Positions.Rows()
	for _, j := range jobs {
		doc.Gaps = append(doc.Gaps, j.absent(doc.Prefixes, overview.Positions.Groups)...)
	}
	return doc, nil
}

// shared reports whether several jobs commit under the group, which Flink allows.
// No one of them then knows all its partitions, or is to blame for its lag.
func (c *checkRun) shared(group string) bool {
	users := 0
	for _, j := range c.jobs {
		if slices.Contains(j.groups, group) {
			users++
		}
	}
	return users > 1
}

// absent returns a gap for each name that the cluster does not have. A slip in
// the file must not pass for a healthy job.
func (j *jobConfig) absent(prefixes []txn.PrefixRow, groups []*partitions.Group) (gaps []inspect.Gap) {
	missing := func(format string, name string) {
		gaps = append(gaps, inspect.Gap{Reason: inspect.Unsupported, Scope: j.label, Detail: fmt.Sprintf(format, name)})
	}
	for _, row := range prefixes {
		if row.IDs == 0 && slices.Contains(j.prefixes, row.Prefix) {
			missing("no transactional id has prefix %q; 'fkinspect txn --ids' lists the prefixes", row.Prefix)
		}
	}
	for _, name := range j.groups {
		if !slices.ContainsFunc(groups, func(g *partitions.Group) bool { return g.Name == name }) {
			missing("no committed offsets of group %q were found", name)
		}
	}
	return gaps
}
