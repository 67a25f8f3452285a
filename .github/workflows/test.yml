name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
        node: [20, 22, 24, 26]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - uses: actions/cache@v4
        with:
          # Not the note of a failed build, which would keep later runs from trying.
          path: ~/.cache/git-hop-hyperion/native/*.node
          key: native-${{ matrix.os }}-${{ matrix.node }}-${{ hashFiles('package-lock.json') }}
          restore-keys: native-${{ matrix.os }}-${{ matrix.node }}-
      - if: runner.os == 'macOS'
        run: brew install git-lfs
      - name: Offer the runner's Chrome as chromium
        run: |
          chrome=$(command -v google-chrome || echo '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome')
          mkdir "$RUNNER_TEMP/bin"
          printf '#!/bin/sh\nexec "%s" "$@"\n' "$chrome" > "$RUNNER_TEMP/bin/chromium"
          chmod +x "$RUNNER_TEMP/bin/chromium"
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - run: .ci/run
