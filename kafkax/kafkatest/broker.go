package kafkatest

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/magiconair/properties"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
)

// A Broker is one Kafka JVM.
type Broker struct {
	*Process
	ID   int32
	Addr string

	dir, classpath string
	options        Options
}

// KafkaClasspath returns the jars of a broker and of Kafka's command-line tools.
func KafkaClasspath(version Version) (string, error) {
	return Classpath("kafka", "kafka.version="+string(version))
}

func newBroker(version Version, id int32, controller string, options Options) (*Broker, error) {
	classpath, err := KafkaClasspath(version)
	if err != nil {
		return nil, err
	}
	b := &Broker{ID: id, Addr: FreeAddr(), dir: filepath.Join(options.Dir, fmt.Sprint("broker-", id)), classpath: classpath, options: options}

	settings, err := commonSettings()
	if err != nil {
		return nil, err
	}
	maps.Copy(settings, map[string]string{
		"node.id":                        fmt.Sprint(id),
		"log.dirs":                       filepath.Join(b.dir, "data"),
		"process.roles":                  "broker",
		"listeners":                      "PLAINTEXT://" + b.Addr,
		"advertised.listeners":           "PLAINTEXT://" + b.Addr,
		"inter.broker.listener.name":     "PLAINTEXT",
		"listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT",
		"controller.listener.names":      "CONTROLLER",
		"controller.quorum.voters":       "1@" + controller,
		"broker.heartbeat.interval.ms":   "500",
		// A busy machine must not get a broker fenced.
		"broker.session.timeout.ms":              "30000",
		"initial.broker.registration.timeout.ms": fmt.Sprint(patience.Milliseconds()),
	})
	if id == 1 {
		settings["process.roles"] = "broker,controller"
		settings["listeners"] += ",CONTROLLER://" + controller
		for _, l := range options.Listeners {
			settings["listeners"] += "," + l.Name + "://" + l.Addr
			settings["advertised.listeners"] += "," + l.Name + "://" + l.Advertised
			settings["listener.security.protocol.map"] += "," + l.Name + ":" + l.Protocol
		}
	}
	maps.Copy(settings, options.Settings)

	if err := os.MkdirAll(b.dir, 0o750); err != nil {
		return nil, err
	}
	var file strings.Builder
	if _, err := properties.LoadMap(settings).Write(&file, properties.ISO_8859_1); err != nil {
		return nil, err
	}
	return b, os.WriteFile(b.configFile(), []byte(file.String()), 0o600)
}

// commonSettings reads the settings that local brokers share with docker-compose.yml.
func commonSettings() (map[string]string, error) {
	env, err := properties.LoadFile(Testdata("kafka", "broker.env"), properties.UTF8)
	if err != nil {
		return nil, err
	}
	settings := map[string]string{}
	for name, value := range env.FilterStripPrefix("KAFKA_").Map() {
		settings[strings.ToLower(strings.ReplaceAll(name, "_", "."))] = value
	}
	return settings, nil
}

func (b *Broker) configFile() string { return filepath.Join(b.dir, "server.properties") }

// Start starts a new broker or restarts a stopped one, and waits until it answers.
func (b *Broker) Start() (err error) {
	if err := b.format(); err != nil {
		return err
	}
	args := slices.Concat(b.options.JVM, []string{"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "kafka.Kafka", b.configFile()})
	if b.Process, err = Spawn(Java(context.Background(), b.classpath, args...), filepath.Join(b.dir, "server.log")); err != nil {
		return err
	}
	return b.Await(func() error {
		_, err := b.knownBrokers()
		return err
	})
}

func (b *Broker) format() error {
	if _, err := os.Stat(filepath.Join(b.dir, "data", "meta.properties")); err == nil {
		return nil
	}
	args := []string{"kafka.tools.StorageTool", "format", "--config", b.configFile(), "--cluster-id", clusterID(b.options.Dir)}
	for _, feature := range b.options.Features {
		args = append(args, "--feature", feature)
	}
	if out, err := Java(context.Background(), b.classpath, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("formatting broker %d: %w\n%s", b.ID, err, out)
	}
	return nil
}

// clusterID gives each cluster an id of its own, the same for all its brokers.
func clusterID(dir string) string {
	sum := sha256.Sum256([]byte(dir))
	sum[0] = 0 // an id that begins with a dash would be read as a flag
	return base64.RawURLEncoding.EncodeToString(sum[:16])
}

func (b *Broker) knownBrokers() (int, error) {
	client, err := kgo.NewClient(kgo.SeedBrokers(b.Addr), kgo.MaxVersions(kversion.V3_0_0()))
	if err != nil {
		return 0, err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	req := kmsg.NewPtrMetadataRequest()
	req.Topics = []kmsg.MetadataRequestTopic{}
	resp, err := req.RequestWith(ctx, client.SeedBrokers()[0])
	if err != nil {
		return 0, err
	}
	return len(resp.Brokers), nil
}
