package mirror

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnchor(t *testing.T) {
	const position = 600
	translations := []Translation{{Sync: Sync{590, 506}}, {Sync: Sync{601, 601}}}
	for name, test := range map[string]struct {
		syncs     []Sync
		restamped bool
		want      int64
	}{
		"after the last sync":       {syncs: []Sync{{0, 0}, {550, 550}, {651, 651}}, want: 551},
		"on a sync":                 {syncs: []Sync{{600, 580}}, want: 580},
		"by another group":          {want: 506},
		"a sync written twice":      {syncs: []Sync{{550, 550}, {550, 550}, {651, 651}}, want: 551},
		"not into a second copy":    {syncs: []Sync{{550, 550}, {100, 700}, {500, 800}}, want: 551},
		"nor perhaps into one":      {syncs: []Sync{{550, 550}, {500, 700}, {590, 790}}, restamped: true, want: 551},
		"standby's topic recreated": {syncs: []Sync{{404, 404}, {595, 0}, {696, 101}}, want: 1},
		"after the position":        {syncs: []Sync{{404, 404}, {700, 0}}, want: 0},
		"recreated, no sync since":  {syncs: []Sync{{550, 550}, {1200, 1200}}, want: 0},
		"after a single sync":       {syncs: []Sync{{0, 0}, {600, 0}}, want: 0},
	} {
		s := newScene()
		s.c.SetSyncs(test.syncs)
		s.c.Last.Restamped, *s.p.Offset = test.restamped, position
		assert.Equal(t, test.want, s.p.Anchor(translations), name)
	}
}

func TestATranslationPastTheEndSpoilsTheOthers(t *testing.T) {
	s := newScene()
	s.c.SetSyncs(nil)
	assert.Zero(t, s.p.Anchor([]Translation{{Sync: Sync{590, 506}}, {Sync: Sync{1300, 1213}}}))
}
