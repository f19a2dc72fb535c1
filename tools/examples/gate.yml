# A workflow that gates pull requests. It expects profconv's repository, with its archive built, in profconv/,
# and a script ./record that leaves a file for each run in runs/base and runs/head.
on: pull_request
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: ./record
      - id: gate
        uses: ./profconv
        with:
          archive: profconv/build/packages/profconv-0.2.0-linux-x86_64.tar.gz
          before: runs/base
          after: runs/head
          fail-above: 10%
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: profile
          path: ${{ steps.gate.outputs.report }}
