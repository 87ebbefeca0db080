// Package bench times fkinspect beside Kafka's own tools, as whole processes,
// on a large cluster. Run it with "make bench"; docs/performance.md has the method.
package bench
