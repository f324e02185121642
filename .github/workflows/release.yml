# Builds what dist-workspace.toml lists, the npm packages and the wheels, and puts them in a draft release.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  DIST_VERSION: 0.34.0
  MATURIN_VERSION: 1.17.3
  TAG: ${{ github.ref_name }}

jobs:
  archive:
    strategy:
      matrix:
        include:
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-22.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: x86_64-pc-windows-msvc, runner: windows-2022 }
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-22.04 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      # Prompts and the skill are embedded, and must be the same on every system.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: cargo install --locked cargo-dist --version "$DIST_VERSION"
      - run: dist build --tag "$TAG" --artifacts local --target "$TARGET" --output-format json > manifest.json
      - run: mv manifest.json "target/distrib/$TARGET-dist-manifest.json"
      - run: target/"$TARGET"/dist/challenge-plans demo --sink markdown
      - run: node packaging/npm/pack.mjs target/distrib "$TARGET" target/"$TARGET"/dist/challenge-plans"$EXE"
        env:
          EXE: ${{ runner.os == 'Windows' && '.exe' || '' }}
      - run: pipx run "maturin==$MATURIN_VERSION" build --target "$TARGET" --out ../../target/distrib
        working-directory: packaging/python
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/distrib/*.*

  release:
    needs: archive
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: cargo install --locked cargo-dist --version "$DIST_VERSION"
      # The installers take their checksums from these manifests.
      - uses: actions/download-artifact@v4
        with:
          path: target/distrib
          merge-multiple: true
      - run: dist build --tag "$TAG" --artifacts global
      - run: node packaging/npm/pack.mjs target/distrib
      - run: |
          find target/distrib -maxdepth 1 -type f ! -name '*-dist-manifest.json' -print0 |
            xargs -0 gh release create "$TAG" --draft --verify-tag --title "$TAG" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
