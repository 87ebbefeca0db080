package render

import "example.com/fkinspect/inspect"

// The page lists storiesShown root causes, and opens the first openStories of them.
const storiesShown, openStories = 20, 6

// folded is a list whose end takes a click to see.
type folded[T any] struct{ First, Rest []T }

func foldAt[T any](n int, all []T) folded[T] {
	n = min(n, len(all))
	return folded[T]{all[:n], all[n:]}
}

type htmlStory struct {
	Root     htmlProblem
	Problems folded[htmlProblem]
	Length   int
	// Worst is empty if every problem is ignored.
	Worst inspect.Severity
}

type htmlProblem struct {
	inspect.Finding
	Number, Depth  int
	Whose, Because string
	Fields         []inspect.Evidence
	Open           bool
}

func htmlStories(doc *Document) folded[htmlStory] {
	var stories []htmlStory
	count := 0
	for _, steps := range doc.stories() {
		story := htmlStory{Length: len(steps), Worst: steps.worst()}
		var problems []htmlProblem
		for _, s := range steps {
			first := s.problem[0]
			count++
			problems = append(problems, htmlProblem{
				Finding: first, Number: count, Depth: s.depth, Whose: s.whose(), Because: s.because,
				Fields: s.fields(), Open: s.depth == 0 && len(stories) < openStories && !first.Ignored,
			})
		}
		story.Root, story.Problems = problems[0], foldAt(linksShown, problems)
		stories = append(stories, story)
	}
	return foldAt(storiesShown, stories)
}

// Effects words what follows from the root cause, if anything does.
func (s htmlStory) Effects() string {
	if s.Length == 1 {
		return ""
	}
	return "causes " + inspect.Count(s.Length-1, "more problem")
}
