name: profconv gate
description: Compares the profiles of two builds, writes the job's summary, and fails on a regression.
inputs:
  archive:
    description: The path or the https address of profconv's portable archive.
    required: true
  before:
    description: A profile of the base, or a folder with a file for each run.
    required: true
  after:
    description: The same for the change.
    required: true
  fail-above:
    description: How much slower the program or a function may become.
    default: 10%
  flags:
    description: More flags for profconv diff, one on each line.
    default: ""
outputs:
  comment:
    description: The path of the verdict and the table, in Markdown.
    value: ${{ steps.gate.outputs.comment }}
  report:
    description: The path of the HTML report.
    value: ${{ steps.gate.outputs.report }}
runs:
  using: composite
  steps:
    - id: gate
      shell: bash
      run: '"$GITHUB_ACTION_PATH/tools/gate-action"'
      env:
        ARCHIVE: ${{ inputs.archive }}
        BEFORE: ${{ inputs.before }}
        AFTER: ${{ inputs.after }}
        FAIL_ABOVE: ${{ inputs.fail-above }}
        FLAGS: ${{ inputs.flags }}
