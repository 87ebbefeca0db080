package kafkax

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/fkinspect/inspect"
)

func TestACommitThatRacedItsOwnPurgeIsNoOverrun(t *testing.T) {
	fake, layout := fakeLog(t)
	now := map[string]int64{"streams": 12, "overrun": 3}
	fake.ControlKey(kmsg.OffsetFetch.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) {
		resp := req.ResponseKind().(*kmsg.OffsetFetchResponse)
		for _, g := range req.(*kmsg.OffsetFetchRequest).Groups {
			resp.Groups = append(resp.Groups, kmsg.OffsetFetchResponseGroup{Group: g.Group, Topics: []kmsg.OffsetFetchResponseGroupTopic{{
				Topic: fetched.Topic, Partitions: []kmsg.OffsetFetchResponseGroupTopicPartition{{Offset: now[g.Group]}},
			}}})
		}
		return resp, nil, true
	})

	s := survey{standings: &standings{
		layout: layout, at: time.Now(),
		commits: map[string]commits{"streams": {fetched: 3}, "overrun": {fetched: 3}},
		bounds:  map[inspect.Partition]inspect.Bounds{fetched: {Start: 8, Stable: 10, End: 10}},
	}}
	s.listPositions(t.Context())
	require.Len(t, s.snapshot.Groups, 2)
	assert.EqualValues(t, 3, s.snapshot.Groups[0].Positions[0].Committed)
	assert.EqualValues(t, 10, s.snapshot.Groups[1].Positions[0].Committed, "it is not past the end that was read before")
}
