# Copy this to .github/workflows/. It sweeps one test of your project for five minutes, and keeps a
# replay file of each cause of failure. Set the repository variable A5DES_REPOSITORY to the git URL
# of a5des, and put your own sources in "Build the test".
name: a5des
on: [push, pull_request]

jobs:
  sweep:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4

      - name: Build a5des
        env:
          A5DES_REPOSITORY: ${{ vars.A5DES_REPOSITORY }}
        run: |
          apt-get update && apt-get install -y git ca-certificates
          git clone --depth 1 "$A5DES_REPOSITORY" /opt/a5des
          /opt/a5des/tools/build
          echo /opt/a5des/build/bin >> "$GITHUB_PATH"

      - name: Build the test
        run: a5des cc -O2 tests/queue_test.c src/queue.c -o queue_test.so

      # Each run of the workflow starts at seeds of its own, so the search goes on from day to day.
      - name: Sweep
        run: >
          a5des sweep queue_test.so --strategy portfolio -j auto
          --seeds "${GITHUB_RUN_NUMBER}000000001.." --time-budget 5min
          --junit a5des.xml --save-failures failures

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: a5des
          path: |
            a5des.xml
            failures/
            queue_test.so
