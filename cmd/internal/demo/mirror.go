package demo

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// The topics that MirrorMaker keeps on the standby.
const (
	offsetsTopic     = "mm2-offsets.primary.internal"
	statusTopic      = "mm2-status.primary.internal"
	syncsTopic       = "mm2-offset-syncs.primary.internal"
	checkpointsTopic = "primary.checkpoints.internal"
)

const failedTask = `{"state":"FAILED","trace":"org.apache.kafka.connect.errors.ConnectException: Unrecoverable exception from producer send callback\n` +
	`Caused by: org.apache.kafka.common.errors.RecordTooLargeException: The request included a message larger than the max message size the server will accept."}`

// stageStandby mirrors a topic to a second cluster. The task of its last
// partition failed a while ago, on a record that was too large for that cluster.
func (c *Cluster) stageStandby(ctx context.Context) (err error) {
	const topic, target, group = "refunds", "primary.refunds", "accounts"
	const partitions, written, expired, uncopied = 3, 1500, 500, 300
	if c.standby, err = kfake.NewCluster(kfake.NumBrokers(1), kfake.ClusterID("fkinspect-demo-standby")); err != nil {
		return err
	}
	c.StandbyAddr = c.standby.ListenAddrs()[0]
	if err := c.fake.CreateTopic(topic, partitions, nil); err != nil {
		return err
	}
	if err := c.standby.CreateTopic(target, partitions, map[string]string{"max.message.bytes": "262144"}); err != nil {
		return err
	}
	for _, name := range []string{offsetsTopic, statusTopic, syncsTopic, checkpointsTopic} {
		if err := c.standby.CreateTopic(name, 1, nil); err != nil {
			return err
		}
	}

	now := time.Now()
	at := func(offset int64) time.Time { return now.Add(time.Duration(offset-written) * 3 * time.Second) }
	var originals []*kgo.Record
	copies := []*kgo.Record{{
		Topic: statusTopic, Key: []byte("status-task-MirrorSourceConnector-2"), Value: []byte(failedTask), Timestamp: at(written - uncopied),
	}}
	for p := range int32(partitions) {
		end := int64(written)
		if p == partitions-1 {
			end -= uncopied
		}
		for offset := range int64(written) {
			record := kgo.Record{Topic: topic, Partition: p, Timestamp: at(offset), Value: fmt.Append(nil, "refund ", offset)}
			originals = append(originals, new(record))
			if offset < expired || offset >= end {
				continue
			}
			record.Topic = target
			if copies = append(copies, &record); offset%100 == 0 {
				copies = append(copies, &kgo.Record{Topic: syncsTopic, Key: encode(topic, p), Value: encode(offset, offset-expired)})
			}
		}
		copies = append(copies, &kgo.Record{
			Topic: offsetsTopic,
			Key:   fmt.Appendf(nil, `["MirrorSourceConnector",{"cluster":"primary","partition":%d,"topic":%q}]`, p, topic),
			Value: fmt.Appendf(nil, `{"offset":%d}`, end-1),
		}, &kgo.Record{Topic: checkpointsTopic, Key: encode(group, target, p), Value: encode(int16(0), int64(written), end-expired-99, "")})
	}

	standby, err := c.newClient(kgo.SeedBrokers(c.StandbyAddr))
	if err != nil {
		return err
	}
	defer standby.Close()
	if err := append(c.client.ProduceSync(ctx, originals...), standby.ProduceSync(ctx, copies...)...).FirstErr(); err != nil {
		return err
	}
	if err := c.trim(ctx, topic, partitions, expired); err != nil {
		return err
	}
	c.Tries = append(c.Tries, []string{"mirror", "--target", c.StandbyAddr, "--group", group})
	return c.commit(ctx, group, topic, written, written, written)
}

// trim deletes the records before an offset, as retention does.
func (c *Cluster) trim(ctx context.Context, topic string, partitions int32, offset int64) error {
	var offsets kadm.Offsets
	for p := range partitions {
		offsets.AddOffset(topic, p, offset, -1)
	}
	deleted, err := kadm.NewClient(c.client).DeleteRecords(ctx, offsets)
	return errors.Join(err, deleted.Error())
}

// encode writes strings and fixed-size numbers as MirrorMaker does.
func encode(fields ...any) (encoded []byte) {
	for _, field := range fields {
		if text, ok := field.(string); ok {
			encoded = append(binary.BigEndian.AppendUint16(encoded, uint16(len(text))), text...)
		} else {
			encoded, _ = binary.Append(encoded, binary.BigEndian, field) // fails only for a type of no fixed size
		}
	}
	return encoded
}
