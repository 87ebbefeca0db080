package kafkatest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/magiconair/properties"
	"github.com/stretchr/testify/require"
)

// mirrorMakers holds the release of MirrorMaker that is tested beside each Kafka.
var mirrorMakers = map[Version]string{Kafka3: "3.9.1", Kafka4: "4.2.0"}

// A Flow is one direction of mirroring, with the settings of testdata/kafka/mm2.properties.
type Flow struct {
	// Alias replaces "primary" in those settings, and Alias+"-dr" replaces "standby",
	// so that one JVM runs several flows between the same two clusters.
	Alias string
	// Settings are "name=value", and are written with "primary" and "standby" too.
	Settings []string
}

// A MirrorMaker is a JVM that runs MirrorMaker 2, in dedicated mode or under Connect.
type MirrorMaker struct {
	*Process
	classpath, class, dir string
	connectors            string // under Connect, what the URLs of its connectors begin with
}

// SharedStandby returns the second one-broker cluster of this version that tests share.
func SharedStandby(tb testing.TB, version Version) *Cluster {
	tb.Helper()
	if addr := os.Getenv(StandbyEnv); addr != "" {
		return Share(tb, addr, func() (*Cluster, error) { return Attach(addr) })
	}
	SkipIfAttached(tb)
	return Share(tb, "standby "+string(version), func() (*Cluster, error) { return Launch(version, Options{}) })
}

// StockMirror returns two clusters between which MirrorMaker runs as it does in
// docker-compose.yml: each topic "mirrored*" is copied to "primary.mirrored*".
func StockMirror(tb testing.TB) (primary, standby *Cluster) {
	tb.Helper()
	primary, standby = Shared(tb, Kafka4), SharedStandby(tb, Kafka4)
	if os.Getenv(StandbyEnv) == "" {
		StartMirror(tb, primary, standby, Flow{})
	}
	return primary, standby
}

// StartMirror starts a dedicated MirrorMaker of the standby's version, and does not wait for it.
func StartMirror(tb testing.TB, primary, standby *Cluster, flows ...Flow) *MirrorMaker {
	tb.Helper()
	settings := map[string]string{}
	var aliases []string
	for _, flow := range flows {
		source, target := "primary", "standby"
		if flow.Alias != "" {
			source, target = flow.Alias, flow.Alias+"-dr"
		}
		aliases = append(aliases, source, target)
		own := withSettings(mirrorSettings(tb), flow.Settings)
		own["primary.bootstrap.servers"], own["standby.bootstrap.servers"] = primary.Addr, standby.Addr
		for name, value := range own {
			settings[strings.NewReplacer("primary", source, "standby", target).Replace(name)] = value
		}
	}
	settings["clusters"] = strings.Join(aliases, ",")
	if len(flows) > 1 {
		settings["emit.heartbeats.enabled"] = "false" // or a worker starts for every pair of aliases
	}
	return startMirrorMaker(tb, standby.Version, "org.apache.kafka.connect.mirror.MirrorMaker", settings)
}

func mirrorSettings(tb testing.TB) map[string]string {
	tb.Helper()
	base, err := properties.LoadFile(Testdata("kafka", "mm2.properties"), properties.UTF8)
	require.NoError(tb, err)
	return base.Map()
}

func withSettings(settings map[string]string, more []string) map[string]string {
	for _, setting := range more {
		name, value, _ := strings.Cut(setting, "=")
		settings[name] = value
	}
	return settings
}

func startMirrorMaker(tb testing.TB, version Version, class string, settings map[string]string) *MirrorMaker {
	tb.Helper()
	classpath, err := Classpath("mirrormaker", "kafka.version="+cmp.Or(mirrorMakers[version], mirrorMakers[Kafka4]))
	require.NoError(tb, err)
	m := &MirrorMaker{classpath: classpath, class: class, dir: tb.TempDir()}
	var file strings.Builder
	for name, value := range settings {
		fmt.Fprintf(&file, "%s=%s\n", name, value)
	}
	require.NoError(tb, os.WriteFile(filepath.Join(m.dir, "settings"), []byte(file.String()), 0o600))
	m.Start(tb)
	tb.Cleanup(func() {
		if m.Kill(); tb.Failed() {
			log, _ := os.ReadFile(m.LogFile)
			tb.Logf("MirrorMaker's log ends:\n%s", log[max(0, len(log)-3000):])
		}
	})
	return m
}

// Start starts MirrorMaker again after it has ended.
func (m *MirrorMaker) Start(tb testing.TB) {
	tb.Helper()
	cmd := Java(context.Background(), m.classpath, "-Dorg.slf4j.simpleLogger.defaultLogLevel=error", m.class, filepath.Join(m.dir, "settings"))
	process, err := Spawn(cmd, filepath.Join(m.dir, "log"))
	require.NoError(tb, err)
	m.Process = process
}
