# Builds nodegit for each platform and Node, and packs one tarball that holds every binding. A tag
# also gets a draft release with that tarball.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

jobs:
  binding:
    strategy:
      matrix:
        # The oldest images on offer, since a binding needs the C library that it was built with.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-14, macos-15-intel]
        node: [20, 22, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - run: npm run setup && npm run build -- --release
      - uses: actions/upload-artifact@v4
        with:
          name: binding-${{ matrix.os }}-${{ matrix.node }}
          path: dist/bindings/*.node
          if-no-files-found: error
      - if: failure()
        run: tail -n 100 node_modules/nodegit/compile.log

  pack:
    needs: binding
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      # Its npm, unlike older ones, does not run prepare again under --ignore-scripts.
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm run prepare
      - uses: actions/download-artifact@v4
        with:
          pattern: binding-*
          merge-multiple: true
          path: dist/bindings
      - run: npm pack --ignore-scripts
      - run: npm run check-install -- --tarball ./*.tgz
      - uses: actions/upload-artifact@v4
        with:
          name: tarball
          path: '*.tgz'
      - if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag ./*.tgz
        env:
          GH_TOKEN: ${{ github.token }}
