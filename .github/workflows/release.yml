name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
      - run: |
          releases="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases"
          scripts/bun run release --url "$releases/latest/download" --version-url "$releases/download/$GITHUB_REF_NAME"
      - name: The tag names the version
        run: test "v$(cat dist/release/VERSION)" = "$GITHUB_REF_NAME"
      - name: The end-to-end tests pass on the very file
        run: |
          tar -xzf dist/release/ama-linux-x64.tar.gz -C "$RUNNER_TEMP" ama
          AMA_BIN="$RUNNER_TEMP/ama" scripts/bun test --timeout 60000
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/release/

  smoke:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x64, runner: ubuntu-latest }
          - { target: linux-arm64, runner: ubuntu-24.04-arm }
          - { target: linux-x64-musl, runner: ubuntu-latest }
          - { target: linux-arm64-musl, runner: ubuntu-24.04-arm }
          - { target: darwin-x64, runner: macos-15-intel }
          - { target: darwin-arm64, runner: macos-latest }
          - { target: windows-x64, runner: windows-latest }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - name: Run the demo and a script
        run: |
          tar -xzf "ama-$TARGET.tar.gz"
          echo 'return 6 * 7' >answer.js
          cat >smoke.sh <<'EOF'
          set -e
          ./ama demo
          ./ama workflow run answer.js --model ollama/unused | grep -x 42
          EOF
          case $TARGET in
            *-musl) docker run --rm -v "$PWD:/work" -w /work alpine sh -c 'apk add -q libstdc++ libgcc && sh smoke.sh' ;;
            *) sh smoke.sh ;;
          esac

  publish:
    needs: smoke
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: release
      - run: gh release create "$GITHUB_REF_NAME" release/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
