// Package e2e tests whole commands against real Kafka and Flink. The tests are
// in one package so that they can share brokers.
package e2e
