name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    # .ci/run installs Debian's packages, as root.
    container: golang:1.26-bookworm
    steps:
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends bzip2 default-jre-headless python3-venv
      - uses: actions/checkout@v4
      # Go asks git for the commit, and git distrusts a folder that another user owns.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
