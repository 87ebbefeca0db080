package kb

import (
	"cmp"
	"slices"
)

const (
	// MostTransactions bounds the transactions that a message keeps.
	MostTransactions = 200
	// Someone who pastes a few routine lines asks about them. In a whole log they are noise.
	longestExcerpt = 20
)

// A Match is an article that the logs point to.
type Match struct {
	Article *Article
	// Messages holds the signatures that were seen, the most telling first.
	Messages []Message
}

// A Message is a signature, and the log entries that had it.
type Message struct {
	Signature
	Count     int    `json:"count"`
	File      string `json:"file"`
	FirstLine int    `json:"first_line"`
	// RootException is the last cause in the first of the entries, if that has any.
	RootException string `json:"root_exception,omitempty"`
	// Transactions holds those that the entries name, once each.
	Transactions []Transaction `json:"-"`
	// ClientID and Prefix say whose it is where the entries name no transaction.
	ClientID string `json:"-"`
	Prefix   string `json:"-"`
	// Topic is the first that a failed write names.
	Topic string `json:"-"`

	order int // of its first entry, among those of all the logs
}

// IDs returns the transactional ids that the entries name.
func (m *Message) IDs() []string {
	var ids []string
	for _, t := range m.Transactions {
		ids = append(ids, t.ID)
	}
	if len(ids) == 0 && m.ClientID != "" {
		return []string{m.ClientID}
	}
	return ids
}

func (m *Message) note(entry []byte) {
	if m.Count == 1 {
		m.RootException, m.ClientID, m.Prefix = rootExceptionIn(entry), clientIDIn(entry), prefixIn(entry)
	}
	if m.Topic == "" {
		m.Topic = topicIn(entry)
	}
	if len(m.Transactions) < MostTransactions {
		if t, ok := transactionIn(entry); ok && !slices.Contains(m.Transactions, t) {
			m.Transactions = append(m.Transactions, t)
		}
	}
}

// Matches returns what the logs have pointed to so far, best first.
func (e *Explainer) Matches() []Match {
	seen := slices.DeleteFunc(slices.Clone(e.probes), func(p *probe) bool { return p.Count == 0 })
	slices.SortStableFunc(seen, func(a, b *probe) int { return compareMessages(a.Message, b.Message) })

	var matches []Match
	for _, p := range seen {
		if p.Role == Routine && (e.lines > longestExcerpt || seen[0].Role != Routine) {
			break
		}
		i := slices.IndexFunc(matches, func(m Match) bool { return m.Article == p.article })
		if i < 0 {
			i, matches = len(matches), append(matches, Match{Article: p.article})
		}
		matches[i].Messages = append(matches[i].Messages, p.Message)
	}
	return matches
}

// compareMessages breaks a tie in weight by time, since a cause comes before what it causes.
func compareMessages(a, b Message) int {
	return cmp.Or(compareWeight(a.Signature, b.Signature), cmp.Compare(a.order, b.order), compareRole(a.Signature, b.Signature))
}

// compareSignatures orders the readings of one entry. A longer text says more.
func compareSignatures(a, b Signature) int {
	return cmp.Or(compareWeight(a, b), compareRole(a, b), cmp.Compare(len(b.Text), len(a.Text)))
}
