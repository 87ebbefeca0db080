package kafkatest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
)

// StartConnectMirror runs MirrorMaker's connectors on a Connect worker, with the
// names that Strimzi gives them and its topics. The settings are the connectors'.
func StartConnectMirror(tb testing.TB, primary, standby *Cluster, flow Flow) *MirrorMaker {
	tb.Helper()
	const bytesAsTheyAre = "org.apache.kafka.connect.converters.ByteArrayConverter"
	rest, group, base := "http://"+FreeAddr(), flow.Alias+"-mirrormaker2-cluster", mirrorSettings(tb)
	m := startMirrorMaker(tb, standby.Version, "org.apache.kafka.connect.cli.ConnectDistributed", withSettings(mirrorSettings(tb), []string{
		"bootstrap.servers=" + standby.Addr, "listeners=" + rest, "group.id=" + group,
		"offset.storage.topic=" + group + "-offsets", "status.storage.topic=" + group + "-status", "config.storage.topic=" + group + "-configs",
		"key.converter=" + bytesAsTheyAre, "value.converter=" + bytesAsTheyAre, "header.converter=" + bytesAsTheyAre,
		"plugin.discovery=service_load", "offset.flush.interval.ms=1000",
	}))
	m.connectors = rest + "/connectors/" + url.PathEscape(flow.Alias+"->"+flow.Alias+"-dr.")

	for _, class := range []string{"MirrorSourceConnector", "MirrorCheckpointConnector"} {
		config := withSettings(withSettings(base, flow.Settings), []string{
			"connector.class=org.apache.kafka.connect.mirror." + class,
			"source.cluster.alias=" + flow.Alias, "source.cluster.bootstrap.servers=" + primary.Addr,
			"target.cluster.alias=" + flow.Alias + "-dr", "target.cluster.bootstrap.servers=" + standby.Addr,
		})
		require.NoError(tb, m.Await(func() error { return put(tb, m.connectors+class+"/config", config) }))
	}
	return m
}

// Tell asks Connect to "pause" or "resume" the connector that copies records.
func (m *MirrorMaker) Tell(tb testing.TB, action string) {
	tb.Helper()
	require.NoError(tb, m.Await(func() error { return put(tb, m.connectors+"MirrorSourceConnector/"+action, nil) }))
}

func put(tb testing.TB, url string, body any) error {
	tb.Helper()
	encoded, err := json.Marshal(body)
	require.NoError(tb, err)
	req, err := http.NewRequestWithContext(tb.Context(), http.MethodPut, url, bytes.NewReader(encoded))
	require.NoError(tb, err)
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if answer, _ := io.ReadAll(resp.Body); resp.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s: %s", resp.Status, answer)
	}
	return nil
}
