# Builds the binaries and the bundle for a tag such as v0.1.0. See docs/install.md.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
env:
  NO_COLOR: "1"
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, file: toolcall-lab-linux-x64 }
          - { os: macos-latest, file: toolcall-lab-macos-arm64 }
          - { os: windows-latest, file: toolcall-lab-windows-x64.exe, ending: .exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - name: Compile the binary, and drive it through a handshake
        run: |
          deno task compile
          mv "dist/toolcall-lab${{ matrix.ending }}" "dist/${{ matrix.file }}"
          deno task smoke "dist/${{ matrix.file }}"
      - name: Bundle
        if: runner.os == 'Linux'
        run: |
          deno task bundle
          deno task smoke dist/toolcall-lab.js
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.file }}
          path: dist/toolcall-lab*
  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
