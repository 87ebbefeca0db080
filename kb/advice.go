package kb

import (
	"fmt"
	"strings"
	"text/template"
)

// Advice is the cause of a finding and its remedy. In an article, each is a
// text/template over the finding's names, such as {{.prefix}} and {{.topic}}.
type Advice struct {
	Cause  string `yaml:"cause"`
	Remedy string `yaml:"remedy"`
}

// An Adviser fills in one check's advice with the names of a finding.
type Adviser struct {
	cause, remedy *template.Template
}

// NewAdviser prepares the advice that an article has for a check.
func NewAdviser(articleID, check string) (*Adviser, error) {
	article, err := Load(articleID)
	if err != nil {
		return nil, err
	}
	advice, ok := article.Checks[check]
	if !ok {
		return nil, fmt.Errorf("article %s has no advice for %s", articleID, check)
	}
	parse := func(text string) (*template.Template, error) {
		return template.New(articleID + ": " + check).Option("missingkey=zero").Parse(text)
	}
	var a Adviser
	if a.cause, err = parse(advice.Cause); err != nil {
		return nil, err
	}
	if a.remedy, err = parse(advice.Remedy); err != nil {
		return nil, err
	}
	return &a, nil
}

// Advise returns the advice for a finding with these names.
func (a *Adviser) Advise(names map[string]string) (Advice, error) {
	var cause, remedy strings.Builder
	if err := a.cause.Execute(&cause, names); err != nil {
		return Advice{}, err
	}
	if err := a.remedy.Execute(&remedy, names); err != nil {
		return Advice{}, err
	}
	return Advice{Cause: strings.TrimSpace(cause.String()), Remedy: strings.TrimSpace(remedy.String())}, nil
}
