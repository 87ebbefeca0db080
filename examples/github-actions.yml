# Runs the gate before a deploy. The runner must be able to reach the brokers.
name: deploy
on:
  push:
    branches: [main]

jobs:
  gate:
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.FKINSPECT_REPOSITORY }} # your copy, as owner/name
          token: ${{ secrets.FKINSPECT_REPOSITORY_TOKEN }}
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: go install ./cmd/fkinspect
      - name: May the job be deployed?
        env:
          FKINSPECT_BOOTSTRAP_SERVER: ${{ vars.KAFKA_BOOTSTRAP_SERVER }}
          CLIENT_PROPERTIES: ${{ secrets.KAFKA_CLIENT_PROPERTIES }}
        # The properties come through a pipe, so no file is left with the password.
        run: |
          fkinspect txn --prefix orders-prod --topic orders --upgrade \
            --command-config <(printenv CLIENT_PROPERTIES)

  deploy:
    needs: gate
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4
      - run: kubectl apply -f flink/orders.yaml
