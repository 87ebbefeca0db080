package chain

import "strings"

// A rule is one way in which a problem causes another. It links two problems of
// its checks when from and to give them a key in common.
type rule struct {
	causes  []string // the likeliest first
	from    namer
	effects []string
	to      namer
	because string
}

// rules lists the mechanisms. A problem takes its cause from the first that fits.
func rules(jobs []Job) []rule {
	checks := strings.Fields
	writer, reader := usersOf(jobs, writes), usersOf(jobs, reads)
	transactions := checks("txn-hanging txn-stuck txn-zombie txn-overdue txn-expiring")
	down := checks("job-no-slots job-restart-loop job-exception job-stuck")
	failing := checks("job-checkpoint-failing")
	// A transaction that its job has passed stays open however the job fares.
	awaiting := writer.when(marked("left_behind", false))
	open := checks("txn-overdue txn-zombie txn-expiring txn-timed-out")
	lagging, stalled := checks("partition-lagging"), checks("job-watermark-stalled")
	mirrorStalled, mirrorLag := checks("mirror-stalled"), checks("mirror-lag")

	return []rule{
		{
			checks("job-key-skew"), namer(operator).when(harmful), checks("job-backpressure"), operator,
			"one subtask gets most of the work",
		}, {
			checks("job-backpressure"), job, failing, namer(job).when(slowIn("start delay", "alignment")),
			"barriers queue behind the records that wait for the operator",
		}, {
			checks("job-checkpoint-growth"), job, failing, namer(job).when(slowIn("sync", "async")),
			"more state takes longer to save",
		}, {
			failing, job, checks("job-restart-loop job-exception"), namer(job).when(marked("checkpoints", true)),
			"the job fails once more checkpoints have than it tolerates",
		}, {
			checks("prefix-collision"), writer, checks("job-dropped-commits job-restart-loop"), job,
			"each writer fences the other's transactions",
		}, {
			checks("txn-timed-out"), writer, checks("job-dropped-commits"), job,
			"the commit comes after the broker's abort",
		}, {
			checks("txn-zombie txn-overdue"), producer, checks("txn-expiring"), producer,
			"the timeout runs for as long as the transaction is open",
		}, {
			down, namer(job).when(harmful), open, awaiting,
			"a job that is not running commits nothing",
		}, {
			failing, job, open, awaiting,
			"Flink commits only when a checkpoint completes",
		}, {
			transactions, producer, checks("partition-blocked mirror-stalled"), producer,
			"read_committed readers stop at an open transaction",
		}, {
			transactions, namer(blocked).when(harmful), checks("watermark-skew"), namer(partition).when(marked("withheld", true)),
			"records behind an open transaction cannot move event time",
		}, {
			down, namer(job).when(harmful), lagging, reader,
			"a job that is not running reads nothing",
		}, {
			failing, job, lagging, reader,
			"Flink commits offsets only when a checkpoint completes",
		}, {
			checks("job-backpressure"), job, lagging, reader,
			"the source reads no faster than the slowest operator",
		}, {
			checks("partition-skew"), partition, lagging, partition,
			"one reader gets most of the topic",
		}, {
			checks("partition-undiscovered partition-stalled partition-lagging"), position, checks("partition-expiring partition-overrun"), position,
			"retention does not wait for a reader",
		}, {
			checks("watermark-idle watermark-empty watermark-skew"), partition, stalled, partition,
			"a watermark is as old as its slowest partition",
		}, {
			transactions, namer(blocked).when(harmful), stalled, partition,
			"records behind an open transaction cannot move event time",
		}, {
			checks("watermark-spare-readers"), reader, stalled, namer(job).when(marked("spare", true)),
			"a reader without a partition sends no watermark",
		}, {
			checks("watermark-future"), reader, stalled, namer(job).when(marked("future", true)),
			"a watermark never goes back",
		}, {
			checks("watermark-future watermark-disorder"), reader, checks("job-late-records"), job,
			"a record behind the watermark is late",
		}, {
			checks("mirror-config"), namer(flow).when(marked("max.message.bytes", true)), mirrorStalled, namer(flow).when(marked("too_large", true)),
			"a record that the standby refuses fails the task",
		}, {
			mirrorStalled, partition, mirrorLag, partition,
			"the mirror copies nothing behind an open transaction",
		}, {
			mirrorStalled, namer(flow).when(marked("blocked", false)), mirrorLag, namer(flow).when(marked("stopped", true)),
			"a task that is not running copies nothing",
		},
	}
}
