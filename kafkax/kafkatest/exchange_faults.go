package kafkatest

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
)

// AsRelease makes the broker offer only the requests, and versions of them, that an older release has.
func (e *Exchange) AsRelease(release *kversion.Versions) {
	if e.Key != kmsg.ApiVersions {
		return
	}
	e.EditReply(func(reply kmsg.Response) {
		resp := reply.(*kmsg.ApiVersionsResponse)
		resp.SupportedFeatures, resp.FinalizedFeatures = nil, nil
		resp.ApiKeys = slices.DeleteFunc(resp.ApiKeys, func(key kmsg.ApiVersionsResponseApiKey) bool { return !release.HasKey(key.ApiKey) })
		for i, key := range resp.ApiKeys {
			newest, _ := release.LookupMaxKeyVersion(key.ApiKey)
			resp.ApiKeys[i].MaxVersion = min(key.MaxVersion, newest)
		}
	})
}

// AsLoading makes the broker answer as one that has just started: it leads
// nothing yet, and its coordinators are still reading their logs.
func (e *Exchange) AsLoading() {
	notLeader, loading := kerr.NotLeaderForPartition.Code, kerr.CoordinatorLoadInProgress.Code
	e.EditReply(func(reply kmsg.Response) {
		switch resp := reply.(type) {
		case *kmsg.ListOffsetsResponse:
			each(resp.Topics, func(t *kmsg.ListOffsetsResponseTopic) {
				each(t.Partitions, func(p *kmsg.ListOffsetsResponseTopicPartition) { p.ErrorCode, p.Offset = notLeader, -1 })
			})
		case *kmsg.FetchResponse:
			each(resp.Topics, func(t *kmsg.FetchResponseTopic) {
				each(t.Partitions, func(p *kmsg.FetchResponseTopicPartition) { p.ErrorCode, p.RecordBatches = notLeader, nil })
			})
		case *kmsg.DescribeProducersResponse:
			each(resp.Topics, func(t *kmsg.DescribeProducersResponseTopic) {
				each(t.Partitions, func(p *kmsg.DescribeProducersResponseTopicPartition) { p.ErrorCode, p.ActiveProducers = notLeader, nil })
			})
		case *kmsg.DescribeTransactionsResponse:
			each(resp.TransactionStates, func(s *kmsg.DescribeTransactionsResponseTransactionState) { s.ErrorCode = loading })
		case *kmsg.OffsetFetchResponse:
			each(resp.Groups, func(g *kmsg.OffsetFetchResponseGroup) { g.ErrorCode, g.Topics = loading, nil })
		case *kmsg.ListTransactionsResponse:
			resp.ErrorCode, resp.TransactionStates = loading, nil
		case *kmsg.ListGroupsResponse:
			resp.ErrorCode, resp.Groups = loading, nil
		}
	})
}

// shiftClock adds to each time that the cluster gives, and takes from each that it is asked about.
func (e *Exchange) shiftClock(millis int64) {
	if e.Key == kmsg.ListOffsets {
		e.EditRequest(func(req kmsg.Request) {
			each(req.(*kmsg.ListOffsetsRequest).Topics, func(t *kmsg.ListOffsetsRequestTopic) {
				each(t.Partitions, func(p *kmsg.ListOffsetsRequestTopicPartition) { shift(-millis, &p.Timestamp) })
			})
		})
	}
	e.EditReply(func(reply kmsg.Response) {
		switch resp := reply.(type) {
		case *kmsg.ListOffsetsResponse:
			each(resp.Topics, func(t *kmsg.ListOffsetsResponseTopic) {
				each(t.Partitions, func(p *kmsg.ListOffsetsResponseTopicPartition) { shift(millis, &p.Timestamp) })
			})
		case *kmsg.FetchResponse:
			for _, t := range resp.Topics {
				for _, p := range t.Partitions {
					shiftBatches(millis, p.RecordBatches, t.Topic == "__consumer_offsets")
				}
			}
		case *kmsg.DescribeProducersResponse:
			for _, t := range resp.Topics {
				for _, p := range t.Partitions {
					each(p.ActiveProducers, func(a *kmsg.DescribeProducersResponseTopicPartitionActiveProducer) { shift(millis, &a.LastTimestamp) })
				}
			}
		case *kmsg.DescribeTransactionsResponse:
			each(resp.TransactionStates, func(s *kmsg.DescribeTransactionsResponseTransactionState) { shift(millis, &s.StartTimestamp) })
		case *kmsg.DescribeQuorumResponse:
			for _, t := range resp.Topics {
				for _, p := range t.Partitions {
					each(p.CurrentVoters, func(v *kmsg.DescribeQuorumResponseTopicPartitionReplicaState) {
						shift(millis, &v.LastFetchTimestamp, &v.LastCaughtUpTimestamp)
					})
				}
			}
		}
	})
}

// shiftBatches rewrites the whole batches in place. Offset commits carry a time of their own.
func shiftBatches(millis int64, raw []byte, commits bool) {
	var batch kmsg.RecordBatch
	for ; batch.ReadFrom(raw) == nil; raw = raw[lengthEnd+batch.Length:] {
		shift(millis, &batch.FirstTimestamp, &batch.MaxTimestamp)
		for records := batch.Records; commits && len(records) > 0; {
			var record kmsg.Record
			var key kmsg.OffsetCommitKey
			var value kmsg.OffsetCommitValue
			if record.ReadFrom(records) != nil {
				break
			}
			if key.ReadFrom(record.Key) == nil && key.Version <= 1 && value.ReadFrom(record.Value) == nil {
				shift(millis, &value.CommitTimestamp)
				copy(record.Value, value.AppendTo(nil))
			}
			records = records[len(record.AppendTo(nil)):]
		}
		copy(raw, sealed(&batch))
	}
}

// Where the length and the checksum of a batch end.
const lengthEnd, crcEnd = 12, 21

// sealed encodes a batch with its length and checksum.
func sealed(batch *kmsg.RecordBatch) []byte {
	batch.Length = int32(len(batch.AppendTo(nil)) - lengthEnd)
	encoded := batch.AppendTo(nil)
	binary.BigEndian.PutUint32(encoded[crcEnd-4:], crc32.Checksum(encoded[crcEnd:], crc32.MakeTable(crc32.Castagnoli)))
	return encoded
}

// shift leaves alone the numbers up to 0, which are not times.
func shift(millis int64, times ...*int64) {
	for _, t := range times {
		if *t > 0 {
			*t += millis
		}
	}
}

func each[T any](all []T, edit func(*T)) {
	for i := range all {
		edit(&all[i])
	}
}
