name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Test
        run: npx --yes deno@2.9.6 task test
      - name: Make the npm tarball
        run: npm pack
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: deputy-*.tgz
          if-no-files-found: error

  # Each binary is built and tried on its own system, and is uploaded only if it passes there.
  binary:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-latest }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Compile
        run: npx --yes deno@2.9.6 task compile "$TARGET"
      - name: Run the golden cases on the binary
        run: |
          test "v$("dist/deputy-$TARGET" --version)" = "$GITHUB_REF_NAME"
          "dist/deputy-$TARGET" test golden
      - uses: actions/download-artifact@v4
        with:
          name: npm
      - name: Run the golden cases on the npm package
        run: |
          npm install --global --prefix "$RUNNER_TEMP/npm" ./deputy-*.tgz
          "$RUNNER_TEMP/npm/bin/deputy" test golden
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/deputy-${{ matrix.target }}
          if-no-files-found: error

  # Apart from the builds, so that no downloaded package runs beside a token that can write.
  publish:
    needs: [package, binary]
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release, with checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum deputy-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes deputy-* SHA256SUMS
