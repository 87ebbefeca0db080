package mirror

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func set(names string) map[string]bool {
	all := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		all[name] = true
	}
	return all
}

func TestPairs(t *testing.T) {
	const own = " heartbeats A.heartbeats A.checkpoints.internal mm2-offsets.A.internal mm2-configs.A.internal __consumer_offsets"
	copied := map[string]map[string]bool{"A": set("orders")}
	for name, test := range map[string]struct {
		Catalogue
		want string // source>target, and a question mark if only the name links them
	}{
		"default":             {Catalogue{Primary: set("orders logs heartbeats mm2-offset-syncs.B.internal"), Standby: set("A.orders" + own)}, "logs> orders>A.orders"},
		"primary down":        {Catalogue{Standby: set("A.orders local" + own)}, "orders>A.orders"},
		"active/active":       {Catalogue{Primary: set("orders out B.orders"), Standby: set("A.orders orders out" + own)}, "B.orders> orders>A.orders out>"},
		"identity":            {Catalogue{Primary: set("orders new heartbeats"), Standby: set("orders new" + own), Copied: copied}, "new>new? orders>orders"},
		"named after alias":   {Catalogue{Standby: set("A.b" + own), Copied: map[string]map[string]bool{"A": set("A.b")}}, "A.b>A.b"},
		"separator":           {Catalogue{Primary: set("orders"), Standby: set("A__orders A__checkpoints__internal")}, "orders>A__orders"},
		"only alike":          {Catalogue{Primary: set("orders logs"), Standby: set("A.orders A-logs" + own)}, "logs> orders>A.orders"},
		"dotted alias":        {Catalogue{Primary: set("eu.orders"), Standby: set("us.east.eu.orders mm2-status.us.east.internal")}, "eu.orders>us.east.eu.orders"},
		"under Connect":       {Catalogue{Primary: set("orders order-status"), Standby: set("A.orders A.order-status connect-status"), Copied: copied}, "order-status>A.order-status orders>A.orders"},
		"other, prefixed":     {Catalogue{Primary: set("orders"), Standby: set("msk-1.orders")}, "orders>msk-1.orders"},
		"other, same names":   {Catalogue{Primary: set("orders"), Standby: set("orders")}, "orders>orders?"},
		"other, primary down": {Catalogue{Standby: set("orders.v1 logs")}, "logs>logs? orders.v1>orders.v1?"},
		"copied .internal":    {Catalogue{Primary: set("x.internal y.internal"), Standby: set("A.x.internal" + own)}, "x.internal>A.x.internal y.internal>"},
		"hub":                 {Catalogue{Primary: set("orders"), Standby: set("A.orders C.orders C.heartbeats" + own)}, `from both "A" and "C"`},
		"hub with heartbeats": {Catalogue{Primary: set("orders"), Standby: set("A.orders C.orders C.heartbeats" + own), OwnAliases: []string{"C"}}, "orders>C.orders"},
		"alias given":         {Catalogue{Naming: Naming{Alias: "C"}, Primary: set("orders"), Standby: set("A.orders C.orders" + own)}, "orders>C.orders"},
		"policy given":        {Catalogue{Naming: Naming{Policy: Identity}, Primary: set("orders"), Standby: set("A.orders orders")}, "orders>orders?"},
	} {
		pairs, err := test.Pairs(nil, nil)
		if err != nil {
			assert.Contains(t, err.Error(), test.want, name)
			continue
		}
		var got []string
		for _, p := range pairs {
			got = append(got, p.Source+">"+p.Target+map[bool]string{true: "?"}[p.Presumed])
		}
		assert.Equal(t, test.want, strings.Join(got, " "), name)
	}
}

func TestANamedTopicIsFoundWithoutThePrimaryOrMirrorMaker(t *testing.T) {
	for _, target := range []string{"orders.v1", "msk-1.orders.v1"} {
		pairs, err := Catalogue{Standby: set(target + " logs.old")}.Pairs([]string{"orders.v1"}, nil)
		if assert.NoError(t, err) {
			assert.Equal(t, target, pairs[0].Target)
		}
	}
}
