# Makes all that a user installs. For a tag such as v0.1.0 it puts them in a draft release, and started by hand it
# leaves them with the run. It publishes nothing to npm or to a marketplace.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  wasm:
    name: The package, the extension and the site
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: rustup update stable && rustup target add wasm32-unknown-unknown
      - name: The tag names the version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(cargo pkgid --package warpscope | sed 's/.*@//')"
      - run: cargo xtask extension
      - run: cargo xtask dist
      - uses: actions/upload-artifact@v7
        with:
          name: wasm
          path: |
            .build/warpscope.tgz
            .build/warpscope.vsix
            .build/warpscope-site.tar.gz
          include-hidden-files: true
          if-no-files-found: error

  command:
    name: The command, on ${{ matrix.runner }}
    needs: wasm
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with:
          name: wasm
          path: .build/wasm
      - run: rustup update stable
      - run: tar -xzf .build/wasm/warpscope-site.tar.gz -C .build/wasm
      - run: cargo xtask command --site .build/wasm/warpscope
      - name: Both commands work on this system
        run: |
          target/release/warpscope test tests/cases/hazards
          npm install --no-audit --no-fund --prefix .build/installed ./.build/wasm/warpscope.tgz
          node .build/installed/node_modules/warpscope/command.cjs test tests/cases/hazards
      - uses: actions/upload-artifact@v7
        with:
          name: command-${{ matrix.runner }}
          path: .build/warpscope-*.tar.gz
          include-hidden-files: true
          if-no-files-found: error

  draft:
    name: A draft release
    if: github.ref_type == 'tag'
    needs: command
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: files
          merge-multiple: true
      - run: sha256sum -- * > ../SHA256SUMS
        working-directory: files
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes files/* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
