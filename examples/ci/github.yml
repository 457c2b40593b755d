# Save this as .github/workflows/coverage.yml, and set the variable FOOTPATH_IMAGE to the image of the Dockerfile.
name: coverage
on:
  push:
    branches: [main]
  pull_request:

jobs:
  test:
    runs-on: ubuntu-latest
    container: ${{ vars.FOOTPATH_IMAGE }}
    strategy:
      matrix:
        shard: [1, 2]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          export CC=footpath-cc CXX=footpath-c++ CFLAGS="-ffile-prefix-map=$PWD=." CXXFLAGS="-ffile-prefix-map=$PWD=."
          cmake -S . -B build -G Ninja
          cmake --build build
      - name: Test
        run: |
          footpath run --label "shard $SHARD" -- ctest --test-dir build -I "$SHARD,,$SHARDS"
          footpath merge -o "shard-$SHARD.footpath"
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-*.footpath

  report:
    needs: test
    runs-on: ubuntu-latest
    container: ${{ vars.FOOTPATH_IMAGE }}
    env:
      BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
      - uses: actions/cache/restore@v4
        with:
          path: base.footpath
          key: footpath-${{ env.BASE }}
      - name: Report
        run: |
          footpath merge --with-source -o all.footpath shard-*.footpath
          git config --global --add safe.directory "$PWD"
          git diff "$BASE..." >changes.diff || :
          set --
          [ ! -f base.footpath ] || set -- --against base.footpath
          footpath export markdown -o - --diff changes.diff "$@" all.footpath >>"$GITHUB_STEP_SUMMARY"
          footpath html -o coverage.html all.footpath
          footpath cover "$@" all.footpath
          cp all.footpath base.footpath
      - if: github.event_name == 'push'
        uses: actions/cache/save@v4
        with:
          path: base.footpath
          key: footpath-${{ github.sha }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: coverage
          path: coverage.html
