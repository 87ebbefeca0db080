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
	// A pair of words adds to what its two words have already scored.
	pairWeight = 0.5
	// A result that scores below this share of the best one only has a stray word in common.
	leastShare = 0.35
	// The article that corrects a name in the query outscores any that only has its words.
	correctionScore = 100
)

// Search returns the articles that fit a query, best first.
func Search(articles []*Article, query string) []*Article {
	lexicon := lexicon{}
	words, pairs := lexicon.terms(query)
	for _, pair := range pairs { // "timing out" is "timeout", and "back pressure" is one word
		words = append(words, term{first: lexicon.stem(pair.first + pair.second).whole})
	}
	documents := make([]document, len(articles))
	for i, article := range articles {
		documents[i] = newDocument(article, lexicon, slices.Concat(words, pairs))
	}
	byWords, byPairs := bm25(documents, words), bm25(documents, pairs)
	corrections := Correct(articles, query)

	scores := map[*Article]float64{}
	var best float64
	for i, d := range documents {
		if byWords[i] == 0 {
			continue
		}
		score := byWords[i] + pairWeight*byPairs[i]
		if strings.Contains(d.text, fold(query)) {
			score *= 2 // a key or a message that an article quotes is more than its words
		}
		if slices.ContainsFunc(corrections, func(c Correction) bool { return c.Article == d.article.ID }) {
			score += correctionScore
		}
		scores[d.article], best = score, max(best, score)
	}
	found := slices.DeleteFunc(slices.Clone(articles), func(a *Article) bool { return scores[a] <= best*leastShare })
	slices.SortStableFunc(found, func(a, b *Article) int { return cmp.Compare(scores[b], scores[a]) })
	return found
}

// bm25 scores each document by how often it has the terms, and how rare they are in the others.
func bm25(documents []document, terms []term) []float64 {
	scores, all := make([]float64, len(documents)), float64(len(documents))
	var meanLength float64
	for _, d := range documents {
		meanLength += d.length / all
	}
	for _, term := range terms {
		var holders float64
		for _, d := range documents {
			holders += min(1, d.weights[term])
		}
		rarity := math.Log(1 + (all-holders+0.5)/(holders+0.5))
		for i, d := range documents {
			damping := saturation * (1 - lengthPenalty + lengthPenalty*d.length/meanLength)
			scores[i] += rarity * d.weights[term] / (d.weights[term] + damping)
		}
	}
	return scores
}

// A document is an article as the search sees it.
type document struct {
	article *Article
	text    string
	weights map[term]float64 // of the query's terms
	length  float64
}

func newDocument(a *Article, lexicon lexicon, query []term) document {
	names := slices.Concat([]string{a.ID, a.Title, a.Category}, a.Keywords, slices.Sorted(maps.Keys(a.Checks)))
	symptoms := []string{a.Section("Symptoms")}
	for _, signature := range a.Logs {
		symptoms = append(symptoms, signature.Text)
	}

	d := document{article: a, weights: map[term]float64{}}
	for weight, parts := range map[float64][]string{nameWeight: names, symptomWeight: symptoms, 1: {a.Body}} {
		text := strings.Join(parts, " | ")
		d.text += fold(text) + "\n"
		words, pairs := lexicon.terms(text)
		d.length += weight * float64(len(words))
		for _, term := range append(words, pairs...) {
			if slices.Contains(query, term) {
				d.weights[term] += weight
			}
		}
	}
	return d
}

// fold removes the differences of case and spacing.
func fold(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
