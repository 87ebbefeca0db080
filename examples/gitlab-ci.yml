# Runs the gate before a deploy, and shows its findings as failed tests.
# KAFKA_CLIENT_PROPERTIES is a CI/CD variable of type File.
stages: [gate, deploy]

gate:
  stage: gate
  image:
    name: $FKINSPECT_IMAGE # built from the Dockerfile, in your own registry
    entrypoint: [""]
  variables:
    GIT_STRATEGY: none
    FKINSPECT_BOOTSTRAP_SERVER: broker:9093
  script:
    - fkinspect txn --prefix orders-prod --topic orders --upgrade --command-config "$KAFKA_CLIENT_PROPERTIES" -o junit > gate.xml
  artifacts:
    when: always
    reports:
      junit: gate.xml

deploy:
  stage: deploy
  script:
    - kubectl apply -f flink/orders.yaml
