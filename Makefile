# Tests on real clusters mostly wait, so more of them run at once than there are cores.
GOTEST := go test -count=1 -parallel 8 -timeout 30m $(TESTFLAGS)
LINTER := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0
BENCH ?= .

.PHONY: build docs test test-compose lint bench

build:
	go build -o bin/fkinspect ./cmd/fkinspect

docs:
	go test ./cmd/internal/cli -run TestReferencesMatchTheCode -update

test:
	@if command -v java >/dev/null && command -v mvn >/dev/null; then \
		$(GOTEST) ./... || exit; \
		command -v prometheus >/dev/null && command -v promtool >/dev/null || \
		echo "The test of the metrics and alerts on a real Prometheus was left out: it needs prometheus and promtool."; \
	elif [ "$$CI" = true ]; then \
		echo "Java 17 and Maven are needed for the tests on real Kafka and Flink, and CI may not skip those." >&2; \
		exit 1; \
	else \
		$(GOTEST) -short ./... && \
		echo "Only the Go-only tests ran. The tests on real Kafka and Flink were left out: they need Java 17 and Maven."; \
	fi

test-compose:
	docker compose up --detach --wait
	FKINSPECT_TEST_PRIMARY=127.0.0.1:19092 FKINSPECT_TEST_STANDBY=127.0.0.1:29092 $(GOTEST) ./cmd/internal/e2e; \
		status=$$?; docker compose down --volumes; exit $$status

lint:
	go vet ./...
	go run $(LINTER) run

bench:
	go test -run '^$$' -bench '$(BENCH)' -benchtime 5x -timeout 2h ./cmd/internal/bench ./flinkx
