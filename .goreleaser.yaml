version: 2
project_name: fkinspect

builds:
  - main: ./cmd/fkinspect
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X example.com/fkinspect/cmd/internal/cli.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files: ["*.md", docs/*, examples/*]

checksum:
  name_template: checksums.txt

# Nothing is uploaded, and CHANGELOG.md holds the notes.
release:
  disable: true
changelog:
  disable: true
