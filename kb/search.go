package kb

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

// The constants of BM25, at their usual values.
const (
	saturation    = 1.2
	lengthPenalty = 0.75
)

const (
	// What an article is called says more than its symptoms, and they more than its advice.
	nameWeight, symptomWeight = 6, 2
	// A result that scores below this share of the best one only has a stray word in common.
	leastShare = 0.35
	// The article that corrects a name in the query outscores any that only has its words.
	correctionScore = 100
)

// Search returns the articles that fit a query, best first.
func Search(articles []*Article, query string) []*Article {
	words := lexicon{}
	documents := make([]document, len(articles))
	var meanLength float64
	for i, article := range articles {
		documents[i] = newDocument(article, words)
		meanLength += documents[i].length / float64(len(articles))
	}

	scores := map[*Article]float64{}
	for _, term := range slices.Compact(slices.Sorted(slices.Values(words.terms(query)))) {
		holders := slices.DeleteFunc(slices.Clone(documents), func(d document) bool { return d.weights[term] == 0 })
		rarity := math.Log(1 + (float64(len(documents)-len(holders))+0.5)/(float64(len(holders))+0.5))
		for _, d := range holders {
			damping := saturation * (1 - lengthPenalty + lengthPenalty*d.length/meanLength)
			scores[d.article] += rarity * d.weights[term] / (d.weights[term] + damping)
		}
	}

	// A key or a message that an article quotes is more than its words.
	phrase := fold(query)
	corrections := Correct(articles, query)
	var best float64
	for _, d := range documents {
		if strings.Contains(d.text, phrase) {
			scores[d.article] *= 2
		}
		if slices.ContainsFunc(corrections, func(c Correction) bool { return c.Article == d.article.ID }) {
			scores[d.article] += correctionScore
		}
		best = max(best, scores[d.article])
	}
	found := slices.DeleteFunc(slices.Clone(articles), func(a *Article) bool { return scores[a] <= best*leastShare })
	slices.SortStableFunc(found, func(a, b *Article) int { return cmp.Compare(scores[b], scores[a]) })
	return found
}

// A document is an article as the search sees it.
type document struct {
	article *Article
	text    string
	weights map[string]float64 // by term
	length  float64
}

func newDocument(a *Article, words lexicon) document {
	names := slices.Concat([]string{a.ID, a.Title, a.Category}, a.Keywords, slices.Sorted(maps.Keys(a.Checks)))
	symptoms := []string{a.Section("Symptoms")}
	for _, signature := range a.Logs {
		symptoms = append(symptoms, signature.Text)
	}

	d := document{article: a, weights: map[string]float64{}}
	for weight, parts := range map[float64][]string{nameWeight: names, symptomWeight: symptoms, 1: {a.Body}} {
		text := strings.Join(parts, " | ")
		d.text += fold(text) + "\n"
		for _, term := range words.terms(text) {
			d.weights[term] += weight
			d.length += weight
		}
	}
	return d
}

// fold removes the differences of case and spacing.
func fold(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
