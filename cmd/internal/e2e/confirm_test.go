package e2e

import (
	"bufio"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/inspect/plan"
	"example.com/fkinspect/kafkax/kafkatest"
)

// atPrompt runs abort on a terminal, waits for its prompt, and types what respond returns.
func atPrompt(t *testing.T, c *kafkatest.Cluster, respond func(shown string) string, args ...string) written {
	t.Helper()
	flags, auditLog := writeFlags(t, "abort")
	cmd := exec.CommandContext(t.Context(), kafkatest.Program(t), append(append(flags, "-b", c.Addr), args...)...)
	var stdout strings.Builder
	cmd.Stdout = &stdout
	terminal, err := pty.Start(cmd)
	require.NoError(t, err)
	defer terminal.Close()

	screen, shown := bufio.NewReader(terminal), ""
	for !strings.Contains(shown, "To go ahead, type") {
		more, err := screen.ReadString(':')
		require.NoError(t, err, "there was no prompt:\n%s%s", shown, more)
		shown += more
	}
	_, err = terminal.WriteString(respond(shown))
	require.NoError(t, err)
	_, _ = io.Copy(io.Discard, screen) // ends with an error when the program does
	_ = cmd.Wait()                     // its exit code is checked by the caller

	w := written{result: result{exit: cmd.ProcessState.ExitCode(), stdout: stdout.String()}, audit: readAudit(t, auditLog)}
	w.decode(t)
	return w
}

func TestOnlyTheRightAnswerAtThePromptWrites(t *testing.T) {
	t.Parallel()
	c := kafkatest.Shared(t, kafkatest.Kafka4)
	topic := c.Topic(t, 1)
	w := c.Writer(t, kafkatest.Name("app")).Write(topic, 0, 3)
	awaitSilence()

	const ctrlC, ctrlD = "\x03", "\x04"
	for _, keys := range []string{"yes\n", "\n", w.ID + "x\n", ctrlD, w.ID + ctrlD + ctrlD, ctrlC, w.ID + ctrlC} {
		atPrompt(t, c, func(string) string { return keys }, "--id", w.ID).requireRefused(t, "not confirmed")
		require.Equal(t, "Ongoing", c.Describe(t, w.ID).State, "after %q", keys)
	}

	metadata, err := c.Admin.BrokerMetadata(t.Context())
	require.NoError(t, err)
	atPrompt(t, c, func(shown string) string {
		for _, part := range []string{metadata.Cluster, w.ID, "at most 3 records", "Unblocks"} {
			assert.Contains(t, shown, part)
		}
		return w.ID + "\n"
	}, "--id", w.ID).requireAll(t, 1, plan.Done)
}

func TestAWriterThatActsWhileThePromptWaitsLosesNothing(t *testing.T) {
	eachWriteCluster(t, func(t *testing.T, c *kafkatest.Cluster) {
		// Each act ends with three records that are committed or still can be.
		acts := map[string]func(*kafkatest.Writer, string){
			"resumes":                    func(w *kafkatest.Writer, topic string) { w.Write(topic, 0, 1) },
			"resumes on a new partition": func(w *kafkatest.Writer, topic string) { w.Write(topic, 1, 1) },
			"commits and goes on":        func(w *kafkatest.Writer, topic string) { w.Commit().Write(topic, 0, 1) },
		}
		writers, topics := map[string]*kafkatest.Writer{}, map[string]string{}
		for name := range acts {
			topics[name] = c.Topic(t, 2)
			writers[name] = c.Writer(t, kafkatest.Name("app")).Write(topics[name], 0, 2)
		}
		awaitSilence()
		for name, act := range acts {
			w, topic := writers[name], topics[name]
			atPrompt(t, c, func(string) string { act(w, topic); return w.ID + "\n" }, "--id", w.ID, "--accept-data-loss").
				requireRefused(t, "Since the plan was made")
			w.Commit()
			assert.Len(t, c.ReadCommitted(t, topic), 3, name)
		}

		topic := c.Topic(t, 1)
		hung := c.Writer(t, kafkatest.Name("hung")).Hang(topic, 0, 2)
		atPrompt(t, c, func(string) string { hung.Write(topic, 0, 1); return topic + "-0\n" }, "--topic", topic, "--partition", "0").
			requireRefused(t, "Since the plan was made")
		hung.Commit()
		assert.Len(t, c.ReadCommitted(t, topic), 3, "a hang that its producer took up again")
	})
}
