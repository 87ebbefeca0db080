package cli

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/require"

	"example.com/fkinspect/cmd/internal/demo"
	"example.com/fkinspect/cmd/internal/render"
	"example.com/fkinspect/inspect"
)

const schemaFile = "../../../docs/report.schema.json"

var updateSchema = flag.Bool("update-schema", false, "write docs/report.schema.json from the types")

func enum[T ~string](values ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}

func reportSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.For[struct {
		Schema int `json:"schema"`
		render.Document
	}](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time]():          {Type: "string", Format: "date-time"},
		reflect.TypeFor[inspect.Status]():     enum(inspect.Clean, inspect.Findings, inspect.Incomplete),
		reflect.TypeFor[inspect.Severity]():   enum(inspect.Info, inspect.Warning, inspect.Critical),
		reflect.TypeFor[inspect.Confidence](): enum(inspect.Confirmed, inspect.Suspected),
		reflect.TypeFor[inspect.GapReason]():  enum(inspect.Denied, inspect.Unreachable, inspect.Unsupported, inspect.Limit),
		reflect.TypeFor[inspect.Exactness]():  enum(inspect.Exact, inspect.AtMost, inspect.Unknown),
	}})
	require.NoError(t, err)
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "fkinspect report"
	schema.Description = "What every command writes with -o json. Durations are in seconds, and an unknown value is null or absent."
	schema.Properties["schema"].Const = new(any(1))
	loosen(schema)
	return schema
}

// loosen allows the fields that later releases add, and leaves out the ranges of Go's integers.
func loosen(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if schema.Minimum, schema.Maximum = nil, nil; schema.Properties != nil {
		schema.AdditionalProperties = nil
	}
	loosen(schema.Items)
	for _, property := range schema.Properties {
		loosen(property)
	}
}

func TestThePublishedSchemaIsThatOfTheTypes(t *testing.T) {
	want, err := json.MarshalIndent(reportSchema(t), "", "  ")
	require.NoError(t, err)
	if *updateSchema {
		require.NoError(t, os.WriteFile(schemaFile, append(want, '\n'), 0o600))
	}
	published, err := os.ReadFile(schemaFile)
	require.NoError(t, err)
	require.JSONEq(t, string(want), string(published), "run: go test ./cmd/internal/cli -run Schema -update-schema")
}

func TestReportsFitTheSchema(t *testing.T) {
	resolved, err := reportSchema(t).Resolve(nil)
	require.NoError(t, err)
	require.Error(t, resolved.Validate(map[string]any{"schema": 1, "status": "fine", "findings": []any{}, "gaps": []any{}}))

	cluster, err := demo.Start(t.Context())
	require.NoError(t, err)
	defer cluster.Close()
	on := " --observe 0 -b " + cluster.Addr
	for _, line := range []string{
		"demo", "check" + on, "txn --ids" + on, "txn --prefix unused" + on, "partitions" + on, "watermark --topic page-views" + on,
		"abort --prefix orders-prod --dry-run" + on, "job --observe 0 --flink " + cluster.Flink,
		"mirror --group accounts --target " + cluster.StandbyAddr + on,
		"checkpoint ../../../testdata/checkpoints/2.2.0-plain/abb822f85a4adadac2858911be7c45d5/chk-1",
		"explain ../../../testdata/logs/2.2.0/fenced-by-timeout.log.gz", "kb search checkpoint.timeout", "kb show txn-zombie",
	} {
		var out, stderr strings.Builder
		Run(t.Context(), strings.Fields(line+" -o json"), Streams{In: strings.NewReader(""), Out: &out, Err: &stderr})
		var report map[string]any
		require.NoError(t, json.Unmarshal([]byte(out.String()), &report), "%s: %s", line, &stderr)
		require.NoError(t, resolved.Validate(report), line)
	}
}
