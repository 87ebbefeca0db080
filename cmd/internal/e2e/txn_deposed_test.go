package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect/txn"
	"example.com/fkinspect/kafkax/kafkatest"
)

type (
	listedID    = kmsg.ListTransactionsResponseTransactionState
	describedID = kmsg.DescribeTransactionsResponseTransactionState
)

// A broker falls into KAFKA-18137 only by a race, so here a proxy gives its answers.
func testDeposedCoordinator(t *testing.T, c *kafkatest.Cluster) {
	scan := func(t *testing.T, topic string, edits ...func(kmsg.Response)) result {
		proxy := c.Proxy(t, kafkatest.Link{Meddle: func(e *kafkatest.Exchange) {
			for _, edit := range edits {
				e.EditReply(edit)
			}
		}})
		r := run(t, "txn", "--topic", topic, "--observe", "0", "-b", proxy.Addr, "-o", "json")
		r.decode(t)
		return r
	}

	t.Run("its old transaction does not hide a hang", func(t *testing.T) {
		topic := c.Topic(t, 1)
		w := c.Writer(t, kafkatest.Name("hung")).Write(topic, 0, 1).Commit().Hang(topic, 0, 1)
		assert.Equal(t, txn.Hanging, scan(t, topic).verdicts()[w.ProducerID])

		r := scan(t, topic, claimEverywhere(w, topic))
		assert.Equal(t, txn.Unverified, r.verdicts()[w.ProducerID], r)
		assert.Equal(t, 3, r.exit)

		r = scan(t, topic, claimEverywhere(w, topic), hideCoordinators)
		assert.NotEqual(t, txn.Healthy, r.verdicts()[w.ProducerID], r)
		assert.Contains(t, r.stdout, "two brokers answer as its coordinator")
	})

	t.Run("elected again, it does not make a live transaction a hang", func(t *testing.T) {
		topic := c.Topic(t, 1)
		w := c.Writer(t, kafkatest.Name("live")).Write(topic, 0, 1)
		r := scan(t, topic, notYetLeading(w))
		assert.Empty(t, r.Findings)
		assert.Equal(t, txn.Unverified, r.verdicts()[w.ProducerID], r)
		w.Commit()
	})
}

// claimEverywhere has the brokers that do not coordinate a writer say that it has a transaction open on the topic.
func claimEverywhere(w *kafkatest.Writer, topic string) func(kmsg.Response) {
	return func(reply kmsg.Response) {
		switch resp := reply.(type) {
		case *kmsg.ListTransactionsResponse:
			if !slices.ContainsFunc(resp.TransactionStates, func(row listedID) bool { return row.TransactionalID == w.ID }) {
				resp.TransactionStates = append(resp.TransactionStates, listedID{TransactionalID: w.ID, ProducerID: w.ProducerID, TransactionState: "Ongoing"})
			}
		case *kmsg.DescribeTransactionsResponse:
			for i, row := range resp.TransactionStates {
				if row.TransactionalID == w.ID && row.ErrorCode == kerr.NotCoordinator.Code {
					resp.TransactionStates[i] = describedID{
						TransactionalID: w.ID, ProducerID: w.ProducerID, State: "Ongoing", TimeoutMillis: 900_000, StartTimestamp: time.Now().UnixMilli(),
						Topics: []kmsg.DescribeTransactionsResponseTransactionStateTopic{{Topic: topic, Partitions: []int32{0}}},
					}
				}
			}
		}
	}
}

func hideCoordinators(reply kmsg.Response) {
	if resp, ok := reply.(*kmsg.MetadataResponse); ok {
		for i, topic := range resp.Topics {
			if *topic.Topic == "__transaction_state" {
				resp.Topics[i].ErrorCode, resp.Topics[i].Partitions = kerr.TopicAuthorizationFailed.Code, nil
			}
		}
	}
}

// notYetLeading has the coordinators be ignorant of their election, and of a writer's present transaction.
func notYetLeading(w *kafkatest.Writer) func(kmsg.Response) {
	return func(reply kmsg.Response) {
		switch resp := reply.(type) {
		case *kmsg.ListOffsetsResponse:
			for _, topic := range resp.Topics {
				for i := range topic.Partitions {
					if topic.Topic == "__transaction_state" {
						topic.Partitions[i].ErrorCode = kerr.UnknownLeaderEpoch.Code
					}
				}
			}
		case *kmsg.DescribeTransactionsResponse:
			for i, row := range resp.TransactionStates {
				if row.TransactionalID == w.ID {
					resp.TransactionStates[i].State, resp.TransactionStates[i].Topics = "CompleteCommit", nil
				}
			}
		}
	}
}
