name: Release

on:
  push:
    tags: ["v*"]
  # A rehearsal: builds and tries everything, and publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # npm gets the static builds for Linux, which run with any C library.
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu, libc: "2014" }
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl, libc: musllinux_1_2, npm: linux-x64 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, libc: "2014" }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, libc: musllinux_1_2, npm: linux-arm64 }
          - { os: macos-15-intel, target: x86_64-apple-darwin, libc: "off", npm: darwin-x64 }
          - { os: macos-latest, target: aarch64-apple-darwin, libc: "off", npm: darwin-arm64 }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, libc: "off", npm: win32-x64 }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - name: The tag must be the crate's version
        if: github.event_name == 'push'
        run: grep -q "^version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: PyO3/maturin-action@86b9d133d34bc1b40018696f782949dac11bd380 # v1.49.4
        with:
          rust-toolchain: "1.95"
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.libc }}
          args: --profile dist --out wheels
      - name: Try the wheel's program, and pack it on its own
        run: |
          folder=persona-audit-$TARGET
          mkdir "$folder" archives
          python -m zipfile -e wheels/*.whl unpacked
          cp unpacked/*.data/scripts/persona-audit* README.md LICENSE "$folder"
          chmod +x "$folder"/persona-audit*
          "$folder/persona-audit" demo
          packaging/try-program.sh "$folder/persona-audit"
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile -c "archives/$folder.zip" "$folder"
          else
            tar -czf "archives/$folder.tar.gz" "$folder"
          fi
      - name: Try it through npm
        if: matrix.npm
        env:
          PLATFORM: ${{ matrix.npm }}
        run: | # zizmor: ignore[adhoc-packages] it installs the tarballs that this run packed
          mkdir -p "programs/$PLATFORM"
          cp "persona-audit-$TARGET"/persona-audit* "programs/$PLATFORM"
          node packaging/npm/pack.js tarballs "programs/$PLATFORM"/*
          npm install --offline --prefix "$RUNNER_TEMP/installed" "$PWD"/tarballs/*.tgz
          cd "$RUNNER_TEMP/installed"
          "$GITHUB_WORKSPACE/packaging/try-program.sh" node_modules/.bin/persona-audit
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: built-${{ matrix.target }}
          path: |
            wheels
            archives
            programs

  assemble:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: actions/download-artifact@634f93cb2916e3fdff6788551b99b062d0335ce0 # v5.0.0
        with:
          merge-multiple: true
      - name: Pack for npm, and list the checksums of everything
        run: |
          programs=()
          for program in programs/*/*; do
            programs+=("$(basename "$(dirname "$program")")=$program")
          done
          node packaging/npm/pack.js assets "${programs[@]}"
          cp wheels/* archives/* assets
          (cd assets && sha256sum -- *) >SHA256SUMS
          mv SHA256SUMS assets
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: assets
          path: assets

  release:
    if: github.event_name == 'push'
    needs: assemble
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@634f93cb2916e3fdff6788551b99b062d0335ce0 # v5.0.0
        with:
          name: assets
          path: assets
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes assets/*

  wheels:
    # Needs a trusted publisher for this workflow, so the repository opts in.
    if: github.event_name == 'push' && vars.PUBLISH_WHEELS == 'true'
    needs: release
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@634f93cb2916e3fdff6788551b99b062d0335ce0 # v5.0.0
        with:
          pattern: built-*
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@ed0c53931b1dc9bd32cbe73a98c7f6766f8a527e # v1.13.0
        with:
          packages-dir: wheels
