name: clinic
description: Gate a pull request on its new findings, offer verified fixes, and post a savings receipt
branding:
  icon: activity
  color: green

inputs:
  token:
    description: Fetches the base, comments and, in commit mode, pushes. The step that runs your analyzers never gets it.
    default: ${{ github.token }}
  working-directory:
    description: The checkout, or a folder in it. Only findings in it count.
    default: .
  mode:
    description: What to do with verified fixes. One of check, suggest and commit.
    default: suggest
  fail-on:
    description: Which new findings fail the job. One of any, error, unfixable and never.
    default: any
  model:
    description: Set it to true to send what the local lane leaves to models.
    default: "false"
  budget:
    description: The most that models may cost in one run, in dollars, over all shards.
    default: "0.50"
  anthropic-api-key:
    description: The key for the model lane. It does not switch the lane on.
    default: ""
  shard:
    description: I/N checks one share of a monorepo's projects, and leaves the result for a merging job.
    default: ""
  merge:
    description: Set it to true to check nothing, and post the results of the shards or of a fork's run.
    default: "false"

outputs:
  findings:
    description: How many findings the change introduced
    value: ${{ steps.post.outputs.findings }}
  left:
    description: How many of them have no verified fix
    value: ${{ steps.post.outputs.left }}
  offered:
    description: How many have a verified fix that is not applied
    value: ${{ steps.post.outputs.offered }}
  fixed:
    description: How many were fixed by a pushed commit
    value: ${{ steps.post.outputs.fixed }}
  faults:
    description: How many things could not be checked
    value: ${{ steps.post.outputs.faults }}
  calls:
    description: How many requests went to models
    value: ${{ steps.post.outputs.calls }}
  spend:
    description: What they cost, in dollars
    value: ${{ steps.post.outputs.spend }}
  net:
    description: The estimated baseline minus the spend, in dollars, once the fixes are applied
    value: ${{ steps.post.outputs.net }}
  commit:
    description: The commit that was pushed, if any
    value: ${{ steps.post.outputs.commit }}
  report:
    description: The path of the JSON report
    value: ${{ steps.post.outputs.report }}
  sarif:
    description: The path of the SARIF report
    value: ${{ steps.post.outputs.sarif }}
  patch:
    description: The path of a patch that holds every fix
    value: ${{ steps.post.outputs.patch }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
      with:
        python-version: "3.14"
        update-environment: false

    # Outside the checkout and with -I, so that no file of the pull request can stand in for a module or a setting.
    - id: venv
      name: Name the install
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        SOURCE: ${{ github.action_path }}
      run: |
        key=$("$PYTHON" -I "$SOURCE/clinic/github/install_key.py")
        own="$RUNNER_TEMP/clinic-venv/bin/python"
        if [ "$RUNNER_OS" = Windows ]; then own="$RUNNER_TEMP/clinic-venv/Scripts/python.exe"; fi
        printf '%s\n' "key=$key" "python=$own" >> "$GITHUB_OUTPUT"

    # A merging job must run nothing that a pull request's code could have written, and that code can write caches.
    - id: installed
      name: Restore the install
      if: inputs.merge != 'true'
      uses: actions/cache/restore@v6.1.0 # zizmor: ignore[unpinned-uses]
      with:
        path: ${{ runner.temp }}/clinic-venv
        key: ${{ steps.venv.outputs.key }}

    - id: install
      name: Install clinic
      if: steps.installed.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        OWN: ${{ steps.venv.outputs.python }}
        SOURCE: ${{ github.action_path }}
      run: |
        "$PYTHON" -I -m venv --clear clinic-venv
        "$OWN" -I -m pip install --quiet --disable-pip-version-check "uv<1"
        "$OWN" -I -m uv pip install --quiet --no-cache --python "$OWN" "$SOURCE"

    - name: Keep the install, before the check runs the pull request's code
      if: inputs.merge != 'true' && steps.installed.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6.1.0 # zizmor: ignore[unpinned-uses]
      with:
        path: ${{ runner.temp }}/clinic-venv
        key: ${{ steps.venv.outputs.key }}

    - id: fetch
      name: Fetch the base
      if: inputs.merge != 'true'
      shell: bash
      env:
        PYTHON: ${{ steps.venv.outputs.python }}
        GITHUB_TOKEN: ${{ inputs.token }}
        FOLDER: ${{ inputs.working-directory }}
        SHARD: ${{ inputs.shard }}
      run: |
        "$PYTHON" -I -m clinic ci --stage=fetch "--directory=$FOLDER" ${SHARD:+"--shard=$SHARD"}

    - name: Restore the ledger, the examples and the replies already paid for
      if: steps.fetch.outputs.state
      uses: actions/cache/restore@v6.1.0 # zizmor: ignore[unpinned-uses]
      with:
        path: ${{ steps.fetch.outputs.state }}
        key: ${{ steps.fetch.outputs.name }}-state-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.fetch.outputs.name }}-state-

    - id: check
      name: Check
      if: inputs.merge != 'true'
      shell: bash
      env:
        PYTHON: ${{ steps.venv.outputs.python }}
        GITHUB_TOKEN: ""
        ANTHROPIC_API_KEY: ${{ inputs.model == 'true' && (inputs.anthropic-api-key || env.ANTHROPIC_API_KEY) || '' }}
        FOLDER: ${{ inputs.working-directory }}
        SHARD: ${{ inputs.shard }}
        MODEL: ${{ inputs.model == 'true' && 'yes' || '' }}
        BUDGET: ${{ inputs.budget }}
        MODE: ${{ inputs.mode }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        "$PYTHON" -I -m clinic ci --stage=check "--directory=$FOLDER" ${SHARD:+"--shard=$SHARD"} \
          "--mode=$MODE" "--fail-on=$FAIL_ON" ${MODEL:+--model} "--budget=$BUDGET"

    - name: Download the results
      if: inputs.merge == 'true'
      uses: actions/download-artifact@9000827ccba6bdab643e8b6fd33ac0654aef8333 # v8.0.2
      with:
        pattern: clinic-*
        path: ${{ runner.temp }}/clinic-results
        run-id: ${{ github.event.workflow_run.id || github.run_id }}
        github-token: ${{ github.event_name == 'workflow_run' && inputs.token || '' }}

    - id: post
      name: Post the receipt
      shell: bash
      env:
        PYTHON: ${{ steps.venv.outputs.python }}
        GITHUB_TOKEN: ${{ inputs.token }}
        FOLDER: ${{ inputs.working-directory }}
        SHARD: ${{ inputs.shard }}
        MERGE: ${{ inputs.merge == 'true' && 'yes' || '' }}
        MODE: ${{ inputs.mode }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        "$PYTHON" -I -m clinic ci --stage=post "--directory=$FOLDER" ${SHARD:+"--shard=$SHARD"} \
          "--mode=$MODE" "--fail-on=$FAIL_ON" ${MERGE:+"--merge=$RUNNER_TEMP/clinic-results"}

    - name: Upload the result
      if: ${{ !cancelled() && steps.post.outputs.upload }}
      uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
      with:
        name: ${{ steps.post.outputs.artifact }}
        path: ${{ steps.post.outputs.upload }}
        overwrite: true
        retention-days: 7

    - name: Keep the state for this pull request's next run
      if: ${{ !cancelled() && steps.post.outputs.keep }}
      uses: actions/cache/save@v6.1.0 # zizmor: ignore[unpinned-uses]
      with:
        path: ${{ steps.fetch.outputs.state }}
        key: ${{ steps.fetch.outputs.name }}-state-${{ github.run_id }}-${{ github.run_attempt }}

    # No other branch can read a pull request's cache.
    - name: Upload the ledger and the examples, for clinic report and clinic learn
      if: ${{ !cancelled() && steps.post.outputs.keep && steps.post.outputs.calls != '0' }}
      uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
      with:
        name: ledger-${{ steps.fetch.outputs.name }}
        path: ${{ steps.post.outputs.keep }}/*.ndjson
        include-hidden-files: true
        overwrite: true
