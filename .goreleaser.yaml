# release/build runs this, and makes what it packs from dist/extras and dist/python.
version: 2
project_name: assay
dist: dist/release

builds:
  - &build
    id: host
    main: ./cmd/assay
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: [-s -w]
    targets: [linux_amd64]
  - <<: *build
    id: others
    targets: [linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    skip: '{{ isEnvSet "QUICK" }}'

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files:
      - LICENSE
      - THIRD_PARTY_NOTICES
      - README.md
      - CONTRIBUTING.md
      - docs/*
      - examples/*.csv
      - examples/*.yaml
      - { src: dist/extras/completions/*, dst: completions, strip_parent: true }
      - { src: dist/extras/man/*, dst: man/man1, strip_parent: true }

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: dist/python/*

snapshot:
  version_template: "{{ .Env.VERSION }}"

changelog:
  disable: true

release:
  disable: true
