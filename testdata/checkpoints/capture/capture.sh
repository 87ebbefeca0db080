#!/bin/sh
# Takes the checkpoints of the directory above again: capture.sh HOST:PORT, with a new, empty Kafka cluster.
set -eu
cd "$(dirname "$0")"
bootstrap=$1

capture() {
  flink=$1 connector=$2 work=$(mktemp -d)
  shift 2
  mvn -B -q dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$work" \
    -Dflink.version="$flink" -Dconnector.version="$connector"
  case "$*" in *legacy*) legacy=Legacy.java ;; *) legacy= ;; esac
  javac -proc:none -cp "$work/*" -d "$work" Capture.java $legacy
  java -XX:TieredStopAtLevel=1 --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED \
    -cp "$work/*:$work" Capture "$bootstrap" "$flink" "$@"
  for variant; do
    rm -rf "../$flink-$variant"
    mv "/tmp/checkpoints/$flink-$variant" ..
  done
  rm -rf "$work"
}

capture 1.18.1 3.2.0-1.18 plain compressed+unaligned rocksdb+savepoint
capture 1.19.3 3.3.0-1.19 changelog
capture 1.20.3 3.4.0-1.20 plain compressed+files merged+unaligned rocksdb+native legacy
capture 2.0.0 4.0.1-2.0 pooling+rocksdb
capture 2.2.0 5.0.0-2.2 plain pooling+compressed+merged unaligned+changelog files+savepoint

# The records in flight, which the reader never opens.
find .. -path "*/chk-*" -type f -size +34k -not -name _metadata -delete
