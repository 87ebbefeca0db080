package inspect

// Problems groups the findings that share a [Finding.Problem], and returns the
// indexes of each group, in the order of their first findings.
func Problems(findings []Finding) [][]int {
	type key struct {
		check, problem string
		ignored        bool
	}
	var problems [][]int
	index := map[key]int{}
	for i := range findings {
		f := &findings[i]
		k := key{f.Check, f.Problem, f.Ignored}
		if n, seen := index[k]; seen && f.Problem != "" {
			problems[n] = append(problems[n], i)
			continue
		}
		index[k] = len(problems)
		problems = append(problems, []int{i})
	}
	return problems
}
