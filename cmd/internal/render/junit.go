package render

import (
	"encoding/xml"
	"io"
	"strconv"
	"strings"

	"example.com/fkinspect/inspect"
)

type junitSuite struct {
	Name      string      `xml:"name,attr"`
	Tests     int         `xml:"tests,attr"`
	Failures  int         `xml:"failures,attr"`
	Errors    int         `xml:"errors,attr"`
	Skipped   int         `xml:"skipped,attr"`
	Timestamp string      `xml:"timestamp,attr"`
	Cases     []junitCase `xml:"testcase"`

	names map[[2]string]int
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitVerdict `xml:"failure"`
	Error   *junitVerdict `xml:"error"`
	Skipped *junitVerdict `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitVerdict struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// writeJUnit writes a test for each problem and gap, and one for the run, so
// that a clean run is not an empty report. It is red exactly when the exit code is not 0.
func writeJUnit(w io.Writer, doc *Document) error {
	suite := junitSuite{Name: doc.Command, Timestamp: doc.At.UTC().Format("2006-01-02T15:04:05"), names: map[[2]string]int{}}
	for _, findings := range fold(doc.Findings) {
		suite.add(problemCase(findings))
	}
	for _, gap := range doc.Gaps {
		c := junitCase{Class: "gap-" + string(gap.Reason), Name: plain(gap.Scope)}
		if verdict := (&junitVerdict{Message: plain(gap.Detail)}); doc.Status == inspect.Clean {
			c.Skipped = verdict // a write that was verified has weighed its gaps
		} else {
			verdict.Type, c.Error = string(gap.Reason), verdict
		}
		suite.add(c)
	}

	run := junitCase{Class: "fkinspect", Name: doc.Command, Output: doc.text()}
	verdict := &junitVerdict{Message: plain(doc.answer()), Type: string(doc.Status), Text: run.Output}
	switch {
	case doc.Status == inspect.Findings && suite.Failures == 0:
		run.Failure = verdict
	case doc.Status == inspect.Incomplete && suite.Errors == 0:
		run.Error = verdict
	}
	suite.add(run)

	out, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(out)+"\n")
	}
	return err
}

func problemCase(findings problem) junitCase {
	first := findings[0]
	var p page
	p.problem(findings)
	c := junitCase{Class: first.Check, Name: plain(findings.whose())}
	switch {
	case first.Fails:
		c.Failure = &junitVerdict{Message: plain(first.Summary), Type: string(first.Severity), Text: p.String()}
	case first.Ignored:
		c.Skipped, c.Output = &junitVerdict{Message: plain(strings.TrimSuffix("ignored: "+first.IgnoreReason, ": "))}, p.String()
	default:
		c.Output = p.String()
	}
	return c
}

// add numbers a name that repeats, since GitLab keeps only the first test of each name.
func (s *junitSuite) add(c junitCase) {
	name := [2]string{c.Class, c.Name}
	if s.names[name]++; s.names[name] > 1 {
		c.Name += " #" + strconv.Itoa(s.names[name])
	}
	s.Cases = append(s.Cases, c)
	s.Tests++
	switch {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
}
