package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect"
	"example.com/fkinspect/inspect/plan"
	"example.com/fkinspect/kafkax/kafkatest"
)

// A staged is what one command of the table of least ACLs is run on.
type staged struct {
	names     map[string]string // what the table's capitals stand for
	flags     []string
	succeeded func(result) bool // whether a run did the whole job
}

var aclCases = map[string]func(*testing.T, *kafkatest.Cluster) staged{
	"txn": func(t *testing.T, c *kafkatest.Cluster) staged {
		topic := c.Topic(t, 1)
		c.UnknownWriter(t, kafkatest.Name("nobody"), 765_432_109).Hang(topic, 0, 1)
		group := standAt(t, c, topic, 0)
		return stagedRead(nil, func(r result) bool {
			return slices.ContainsFunc(r.of("txn-hanging"), func(f inspect.Finding) bool {
				return f.Subject.Topic == topic && f.Confidence == inspect.Confirmed && slices.Contains(f.BlockedGroups, group)
			})
		})
	},
	"check":                                  stageWholeCluster,
	"serve":                                  stageWholeCluster,
	"txn --prefix P":                         stagePrefixInUse,
	"txn --prefix P --transaction-timeout D": stagePrefixInUse,
	"checkpoint PATH": func(t *testing.T, _ *kafkatest.Cluster) staged {
		names := map[string]string{"PATH": capturedMetadata(t, "2.2.0-plain"), "P": "2.2.0-plain", "T": "2.2.0-plain-in"}
		return stagedRead(names, func(r result) bool {
			return len(r.of("checkpoint-txn-expired")) > 0 && len(r.of("checkpoint-offset-gone")) > 0
		})
	},
	"commit --checkpoint PATH": func(t *testing.T, c *kafkatest.Cluster) staged {
		job := kafkatest.Job{Topic: c.Topic(t, 1), Prefix: kafkatest.Name("job"), Rate: 50, Interval: 300 * time.Millisecond, HaltAt: 2}
		halted := kafkatest.SharedFlink(t, kafkatest.Flink2).Run(t, c, job)
		halted.AwaitHalt()
		halted.Cancel()
		return stagedWrite(t, "commit", map[string]string{"PATH": halted.Dir, "P": job.Prefix, "T": job.Topic})
	},
	"abort --id ID":    stageSilentTransaction,
	"abort --prefix P": stageSilentTransaction,
	"abort --topic T --partition N": func(t *testing.T, c *kafkatest.Cluster) staged {
		topic := c.Topic(t, 1)
		c.Writer(t, kafkatest.Name("first")) // which gives a fresh cluster its coordinators
		c.UnknownWriter(t, kafkatest.Name("nobody"), 876_543_210).Hang(topic, 0, 1)
		return stagedWrite(t, "abort", map[string]string{"T": topic, "N": "0"})
	},
	"explain LOG": func(t *testing.T, c *kafkatest.Cluster) staged {
		prefix, log := kafkatest.Name("job"), filepath.Join(t.TempDir(), "job.log")
		w := c.Writer(t, prefix+"-0-1").Write(c.Topic(t, 1), 0, 1)
		require.NoError(t, os.WriteFile(log, []byte("ERROR [Producer clientId=sink, transactionalId="+w.ID+"] org.apache.kafka.common.errors.ProducerFencedException: "+
			"There is a newer producer with the same transactionalId which fences the current one.\n"), 0o600))
		return stagedRead(map[string]string{"LOG": log, "P": prefix}, func(r result) bool { return len(r.Matches) > 0 && r.Matches[0].Cluster != "" })
	},
	"mirror --topic T --group G":                              stagePrimary,
	"mirror --topic T --group G --target-command-config FILE": stageStandby,
	"partitions --group G --topic T":                          stageLaggingGroup,
	"watermark --topic T":                                     stageLaggingGroup,
	"watermark --group G --topic T":                           stageLaggingGroup,
}

// connect returns the flags that log the user in, on the standby if that is the cluster under test.
func (s staged) connect(user kafkatest.User, addr string) []string {
	if _, standby := s.names["FILE"]; !standby {
		return user.Flags
	}
	s.names["FILE"] = user.Properties
	return []string{"--target", addr}
}

func stagedRead(names map[string]string, found func(result) bool) staged {
	return staged{names, []string{"--observe", "0", "-o", "json"}, func(r result) bool {
		return found(r) && len(r.gapScopes(inspect.Denied)) == 0
	}}
}

func stagedWrite(t *testing.T, command string, names map[string]string, more ...string) staged {
	flags, _ := writeFlags(t, command)
	return staged{names, slices.Concat(flags[1:], more, []string{"--yes"}), func(r result) bool {
		return r.exit == 0 && len(r.Actions) == 1 && r.Actions[0].Outcome == plan.Done
	}}
}

func stageWholeCluster(t *testing.T, c *kafkatest.Cluster) staged {
	topic := c.Topic(t, 1)
	c.ProduceAt(t, topic, 0, ago(10, time.Hour)...)
	c.UnknownWriter(t, kafkatest.Name("nobody"), 654_321_098).Hang(topic, 0, 1)
	group := standAt(t, c, topic, 4)
	return stagedRead(nil, func(r result) bool {
		path := r.causesOf(group)
		return len(path) == 2 && path[0].Check == "txn-hanging" && path[0].Confidence == inspect.Confirmed
	})
}

func stagePrefixInUse(t *testing.T, c *kafkatest.Cluster) staged {
	prefix := kafkatest.Name("job")
	c.Writer(t, prefix+"-0-1").Write(c.Topic(t, 1), 0, 1)
	return stagedRead(map[string]string{"P": prefix, "D": "10m"}, func(r result) bool { return len(r.of("prefix-in-use")) == 1 })
}

func stageSilentTransaction(t *testing.T, c *kafkatest.Cluster) staged {
	topic, prefix := c.Topic(t, 1), kafkatest.Name("job")
	w := c.Writer(t, prefix+"-0-1").Write(topic, 0, 1)
	return stagedWrite(t, "abort", map[string]string{"ID": w.ID, "P": prefix, "T": topic}, "--accept-data-loss")
}

func stageLaggingGroup(t *testing.T, c *kafkatest.Cluster) staged {
	topic := c.Topic(t, 1)
	c.ProduceAt(t, topic, 0, ago(10, time.Hour)...)
	names := map[string]string{"T": topic, "G": standAt(t, c, topic, 4)}
	return stagedRead(names, func(r result) bool { return len(r.Partitions)+len(r.EventTime) == 1 })
}

// documentedACLs reads the table of least ACLs, by command.
func documentedACLs(t *testing.T) map[string][]string {
	t.Helper()
	page, err := os.ReadFile("../../../docs/connecting.md")
	require.NoError(t, err)
	_, table, _ := strings.Cut(string(page), "## Least ACLs")
	acls := map[string][]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `(.+?)` \\| `(.+)` \\|$").FindAllStringSubmatch(table, -1) {
		acls[row[1]] = strings.Split(row[2], "`, `")
	}
	require.Len(t, acls, len(aclCases))
	return acls
}

func TestDocumentedACLsAreEnoughAndEachIsNeeded(t *testing.T) {
	documented := documentedACLs(t)
	kafkatest.EachSecured(t, func(t *testing.T, c *kafkatest.SecuredCluster) {
		for command, stage := range aclCases {
			t.Run(command, func(t *testing.T) {
				s := stage(t, c.Cluster)
				fill := func(text string) string {
					return regexp.MustCompile(`\b[A-Z]+\b`).ReplaceAllStringFunc(text, func(capitals string) string { return s.names[capitals] })
				}
				try := func(acls []string) (bool, result) {
					user := c.User(t)
					for _, acl := range acls {
						c.Grant(t, user.Name, kafkatest.ACL(fill(acl)))
					}
					connection := s.connect(user, c.SASL)
					var r result
					if command == "serve" {
						r.stdout = startServe(t, append(connection, "--observe", "0", "--interval", "1h")...).get("/report.json")
					} else {
						r = run(t, slices.Concat(strings.Fields(fill(command)), connection, s.flags)...)
					}
					if r.exit == 2 {
						return false, r
					}
					r.decode(t)
					return s.succeeded(r), r
				}

				acls := documented[command]
				for i, acl := range acls {
					ok, r := try(slices.Delete(slices.Clone(acls), i, i+1))
					assert.False(t, ok, "it works without %s: %s", acl, r)
				}
				ok, r := try(acls)
				assert.True(t, ok, r)
			})
		}
	})
}

func TestAPrincipalThatMaySeeNothingIsToldWhatItNeeds(t *testing.T) {
	kafkatest.EachSecured(t, func(t *testing.T, c *kafkatest.SecuredCluster) {
		topic, user := c.Topic(t, 1), c.User(t)
		for command, needed := range map[string]string{
			"txn":                        "Read on topic * and Describe on transactional id *",
			"txn --topic " + topic:       "Describe on topic " + topic,
			"watermark --topic " + topic: "Describe on topic " + topic,
			"partitions --group billing": "Describe on group billing",
		} {
			r := run(t, append(strings.Fields(command), user.Flags...)...)
			assert.Equal(t, 2, r.exit, r)
			assert.Contains(t, r.stderr, "ACL: this principal needs "+needed)
			assert.Less(t, r.took, 5*time.Second)
		}
	})
}
