package job

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/fkinspect/inspect"
)

// Root words the deepest cause of the failure: its class, the opening words of
// its message, and the frame that threw it.
func (f Failure) Root() (exception, frame string) {
	root, ok := inspect.RootCause(f.Trace)
	switch {
	case !ok:
		return "an exception", ""
	case root.Message == "":
		return root.Class, root.Frame
	}
	return root.Class + ": " + opening(root.Message), root.Frame
}

var patterns = sync.OnceValue(func() (p struct{ word, lead *regexp.Regexp }) {
	p.word = regexp.MustCompile(`^([A-Za-z]+(['-][a-z]+)*|\d{1,5})[.,:]?$`)
	p.lead = regexp.MustCompile(`(?i):$|pass|secret|token|key|credential|bearer|basic|record|value|input|payload|row`)
	return p
})

// opening cuts a message where data could begin: before anything but a plain
// word or a small number, and after a colon or a word that announces data.
// Exceptions quote records, URLs and settings, none of which may be printed.
func opening(message string) string {
	const longest = 24
	words := strings.Fields(message)
	for i, word := range words {
		if i == longest || !patterns().word.MatchString(word) || i > 0 && patterns().lead.MatchString(words[i-1]) {
			return strings.Join(append(words[:i], "..."), " ")
		}
	}
	return strings.Join(words, " ")
}

// describe adds what is known of the failure to a finding.
func (f Failure) describe(j *Job, finding *inspect.Finding) {
	_, frame := f.Root()
	finding.Note("last failure", inspect.Moment(f.At))
	if frame != "" {
		finding.Note("thrown at", frame)
	}
	if f.Task != "" {
		finding.Note("task", f.subtask())
	}
	for _, o := range j.Operators {
		if strings.HasPrefix(f.Task, o.Name+" (") {
			finding.Subject.Operator = o.Name
		}
	}
	if strings.Contains(f.Trace, "Exceeded checkpoint tolerable failure threshold") {
		finding.Names["checkpoints"] = "yes"
	}
	if f.Article != "" {
		finding.Note("explained by", f.Article)
		finding.Names["match"], finding.Names["means"] = f.Article, f.Means
	}
}

// subtask is the name of the task without the number of its attempt.
func (f Failure) subtask() string {
	name, _, _ := strings.Cut(f.Task, " - execution #")
	return name
}

// outages returns one failure for each time that the job went down, newest
// first. One lost TaskManager fails many regions of a job, each with an entry.
func (j *Job) outages() []Failure {
	const together = time.Second
	var outages []Failure
	var tasks []string
	for _, f := range j.Failures {
		if len(outages) == 0 || outages[len(outages)-1].At.Sub(f.At) > together || slices.Contains(tasks, f.subtask()) {
			outages, tasks = append(outages, f), nil
		}
		tasks = append(tasks, f.subtask())
	}
	return outages
}

// up reports whether no subtask is still to be deployed or restored.
func (j *Job) up() bool {
	return j.State == Running && !slices.ContainsFunc(j.Operators, func(o *Operator) bool { return o.Waiting > 0 || o.Starting > 0 })
}

// downAfterFailure reports whether the job is not up, and has not been since its last failure.
func (j *Job) downAfterFailure() bool {
	return len(j.Failures) > 0 && !j.up() && !j.CompletedSince(j.Failures[0].At)
}

// recovered reports whether the job has got past its last failure: it runs, and
// has completed a checkpoint or outlasted every run between its recent failures.
func (j *Job) recovered() bool {
	outages := j.outages()
	patience := time.Minute
	for i := 1; i < min(len(outages), loopLength); i++ {
		patience = max(patience, 2*outages[i-1].At.Sub(outages[i].At))
	}
	return j.up() && (j.CompletedSince(outages[0].At) || j.Now.Sub(outages[0].At) > min(patience, time.Hour))
}
