package kb

// A Signature is a log message that points to an article.
type Signature struct {
	// Text is literal, but for "…", which stands for any part of the same line.
	Text string `yaml:"text"`
	// Near, if set, must occur in the same stack trace.
	Near string `yaml:"near"`
	// Severity is "info", "warning" or "critical": the harm if the article applies.
	Severity string `yaml:"severity"`
	Role     Role   `yaml:"role"`
	// Means says, to someone who has just seen the message, what happened.
	Means string `yaml:"means"`
}

// A Role says how much a message tells about the root of the trouble.
type Role string

// The roles, from the most telling to the least.
const (
	Cause       Role = "cause"       // it names the fault
	Alternative Role = "alternative" // the same message more often has another article's cause
	Effect      Role = "effect"      // it follows from an earlier fault
	Routine     Role = "routine"     // healthy jobs log it too
)
