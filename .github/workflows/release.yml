name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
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
      - name: Compile every target, with checksums
        run: npx --yes deno@2.9.6 task compile all
      - name: Try the Linux build
        env:
          BINARY: dist/deputy-x86_64-unknown-linux-gnu
        run: |
          test "v$("$BINARY" --version)" = "$GITHUB_REF_NAME"
          "$BINARY" test golden
      - name: Add the npm tarball
        run: |
          npm pack --pack-destination dist
          cd dist
          sha256sum deputy-*.tgz >> SHA256SUMS
          sha256sum --check SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: |
            dist/deputy-*
            dist/SHA256SUMS
          if-no-files-found: error

  # Apart from the build, so that no downloaded package runs beside a token that can write.
  publish:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes deputy-* SHA256SUMS
