# A primary cluster, a standby, and MirrorMaker 2 between them, for "make test-compose".
name: fkinspect

x-image: &image apache/kafka:${KAFKA_VERSION:-4.2.0}

x-broker: &broker
  image: *image
  env_file: testdata/kafka/broker.env
  healthcheck:
    test: /opt/kafka/bin/kafka-broker-api-versions.sh --bootstrap-server localhost:9092
    interval: 3s
    timeout: 20s
    retries: 40

x-single-node: &single-node
  KAFKA_NODE_ID: 1
  KAFKA_PROCESS_ROLES: broker,controller
  KAFKA_LISTENERS: INTERNAL://:9092,CONTROLLER://:9093,HOST://:9094
  KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT,HOST:PLAINTEXT
  KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
  KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
  KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093

services:
  primary:
    <<: *broker
    ports: ["127.0.0.1:19092:9094"]
    environment:
      <<: *single-node
      CLUSTER_ID: fkinspect-primary-000A
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://primary:9092,HOST://127.0.0.1:19092

  standby:
    <<: *broker
    ports: ["127.0.0.1:29092:9094"]
    environment:
      <<: *single-node
      CLUSTER_ID: fkinspect-standby-000A
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://standby:9092,HOST://127.0.0.1:29092

  mirrormaker:
    image: *image
    command: [/opt/kafka/bin/connect-mirror-maker.sh, /etc/mm2.properties]
    volumes: ["./testdata/kafka/mm2.properties:/etc/mm2.properties:ro"]
    depends_on:
      primary: {condition: service_healthy}
      standby: {condition: service_healthy}
