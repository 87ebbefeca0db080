package render

func (m *metrics) transactions(doc *Document) {
	open := m.gauge("open_transactions", "Open transactions. The prefix is empty for ids that are not Flink's.", sum, "prefix", "verdict")
	age := m.gauge("transaction_age_seconds", "Age of the oldest open transaction.", most, "prefix")
	left := m.gauge("transaction_time_left_seconds", "Time until the broker aborts the first of the open transactions.", least, "prefix")
	for _, row := range doc.Transactions {
		open.put(1, row.Prefix, string(row.Verdict))
		putKnown(age, row.Age, row.Prefix)
		putKnown(left, row.TimeLeft(), row.Prefix)
	}

	ids := m.gauge("prefix_ids", "Transactional ids that the brokers hold.", sum, "prefix")
	for _, row := range doc.Prefixes {
		ids.put(float64(row.IDs), row.Prefix)
	}
}

func (m *metrics) positions(doc *Document) {
	labels := []string{"group", "topic", "partition"}
	lag := m.gauge("partition_lag_records", "Records that a read_committed reader has yet to read, at most.", most, labels...)
	wait := m.gauge("partition_lag_seconds", "Age of the first unread record, by its timestamp.", most, labels...)
	withheld := m.gauge("partition_withheld_offsets", "Offsets behind an open transaction, healthy or not.", most, "topic", "partition")
	for _, row := range doc.Partitions {
		putKnown(lag, row.Lag, row.Group, row.Topic, number(row.Number))
		putKnown(wait, row.LagSeconds, row.Group, row.Topic, number(row.Number))
		putKnown(withheld, row.Withheld, row.Topic, number(row.Number))
	}

	behind := m.gauge("event_time_behind_seconds", "How far a partition's event time trails the newest of its source.", most, "topic", "partition")
	for _, row := range doc.EventTime {
		putKnown(behind, row.Behind, row.Topic, number(row.Number))
	}
}

func (m *metrics) mirror(doc *Document) {
	labels := []string{"topic", "partition", "target_topic"}
	lag := m.gauge("mirror_lag_records", "Committed records that the standby lacks, at most.", most, labels...)
	wait := m.gauge("mirror_lag_seconds", "Age of the first committed record that the standby lacks.", most, labels...)
	for _, row := range doc.Mirror {
		putKnown(lag, row.Lag, row.Topic, number(row.Number), row.TargetTopic)
		putKnown(wait, row.LagSeconds, row.Topic, number(row.Number), row.TargetTopic)
	}
	if doc.Failover != nil {
		m.gauge("failover_ready", "1 if the standby is known to be ready to take over.", least).put(oneIf(doc.Failover.Ready))
	}
}

func (m *metrics) actions(doc *Document) {
	actions := m.gauge("actions", "Aborts and commits, by their outcome.", sum, "action", "outcome")
	for _, action := range doc.Actions {
		actions.put(1, string(action.Verb), string(action.Outcome))
	}
}

func (m *metrics) jobs(doc *Document) {
	state := m.gauge("flink_jobs", "Flink jobs of this name in this state.", sum, "flink_job", "state")
	age := m.gauge("checkpoint_age_seconds", "Time since the job's last checkpoint completed.", least, "flink_job")
	size := m.gauge("checkpoint_size_bytes", "Size of the job's last completed checkpoint.", most, "flink_job")
	for _, row := range doc.Jobs {
		state.put(1, row.Name, string(row.State))
		putKnown(age, row.CheckpointAge, row.Name)
		putKnown(size, row.CheckpointSize, row.Name)
	}
}
