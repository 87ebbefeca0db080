version: "2"

run:
  allow-parallel-runners: true

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [example.com/fkinspect]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usetesting
  exclusions:
    presets: [std-error-handling]
  settings:
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        # Checks are pure: they reach neither the network nor the file system.
        inspect:
          files: ["**/inspect/**", "!$test"]
          list-mode: lax
          allow: [example.com/fkinspect/inspect]
          deny:
            - {pkg: example.com/fkinspect, desc: checks import only inspect and its subjects}
            - {pkg: github.com/twmb, desc: checks judge snapshots and do not speak to Kafka}
            - {pkg: net, desc: checks are pure}
            - {pkg: os, desc: checks are pure}
        kb:
          files: ["${base-path}/kb/**", "!$test"]
          deny:
            - {pkg: example.com/fkinspect/cmd, desc: the knowledge base stands alone}
            - {pkg: example.com/fkinspect/flinkx, desc: the knowledge base stands alone}
            - {pkg: example.com/fkinspect/inspect, desc: the knowledge base stands alone}
            - {pkg: example.com/fkinspect/kafkax, desc: the knowledge base stands alone}
        kafkax:
          files: ["**/kafkax/**", "!$test"]
          deny:
            - {pkg: example.com/fkinspect/cmd, desc: collectors only fill snapshots}
            - {pkg: example.com/fkinspect/flinkx, desc: collectors only fill snapshots}
            - {pkg: example.com/fkinspect/kb, desc: collectors only fill snapshots}
            - {pkg: example.com/fkinspect/kafkax/resolve, desc: only a command may write to a cluster}
        flinkx:
          files: ["**/flinkx/**", "!$test"]
          deny:
            - {pkg: example.com/fkinspect/cmd, desc: readers only fill snapshots}
            - {pkg: example.com/fkinspect/kafkax, desc: readers only fill snapshots}
            - {pkg: example.com/fkinspect/kb, desc: readers only fill snapshots}
        product:
          files: ["!$test", "!**/kafkatest/**"]
          deny:
            - {pkg: example.com/fkinspect/kafkax/kafkatest, desc: the rig is for tests}
            - {pkg: example.com/fkinspect/flinkx/flinktest, desc: made-up checkpoints are for tests}

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
