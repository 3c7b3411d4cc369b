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
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu, libc: "2014" }
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl, libc: musllinux_1_2 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, libc: "2014" }
          - { os: macos-15-intel, target: x86_64-apple-darwin, libc: "off" }
          - { os: macos-latest, target: aarch64-apple-darwin, libc: "off" }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, libc: "off" }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: The tag must be the crate's version
        if: github.event_name == 'push'
        run: grep -q "^version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: PyO3/maturin-action@v1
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
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile -c "archives/$folder.zip" "$folder"
          else
            tar -czf "archives/$folder.tar.gz" "$folder"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            wheels
            archives

  release:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          cp wheels/* archives
          (cd archives && sha256sum -- *) >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes SHA256SUMS archives/*

  wheels:
    # Needs a trusted publisher for this workflow, so the repository opts in.
    if: github.event_name == 'push' && vars.PUBLISH_WHEELS == 'true'
    needs: release
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
