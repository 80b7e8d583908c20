name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-22.04 # its clang-format 14 is the one that the sources are laid out with
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
      - if: ${{ !cancelled() && hashFiles('results/gate/summary.md') != '' }}
        run: cat results/gate/summary.md >> "$GITHUB_STEP_SUMMARY"
