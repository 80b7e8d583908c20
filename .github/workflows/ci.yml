name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    container:
      image: debian:12 # its clang-format 14 is the one that the sources are laid out with
      options: --init --privileged # the tests of the sandbox make namespaces
    steps:
      - run: apt-get update && apt-get install --yes git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD" && .ci/run
      - if: ${{ !cancelled() && hashFiles('results/gate/summary.md') != '' }}
        run: cat results/gate/summary.md >> "$GITHUB_STEP_SUMMARY"
