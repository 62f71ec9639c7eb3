# A workflow for Concorde's repository. Its replays are free, need no secret, and run on every pull request. Its campaign
# spends real model turns, so it is started by hand, on the branch to test.
#
# 1. Copy it to .github/workflows/, and campaign.yaml and replays.yaml to .github/. Commit what `replay save` writes to
#    tests/recordings/.
# 2. Set the variable CONCORDE_E2E_PACKAGE to a Git URL of concorde-e2e, or to the URL of its tarball.
# 3. For the campaign, set the variable CONCORDE_MODELS to the JSON of your model map, and the secret ANTHROPIC_API_KEY.
#    Give the campaign's step whatever other keys the models in that map need.
# 4. If that map names a provider that pi does not know, set the variable PI_MODELS to the JSON of pi's models.json.
name: End to end

on: [pull_request, workflow_dispatch]

permissions:
  contents: read

concurrency:
  group: e2e-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  e2e:
    name: ${{ github.event_name == 'pull_request' && 'replays' || 'campaign' }}
    runs-on: ubuntu-24.04
    # More than the campaign's budget of seconds, so that there is time to report.
    timeout-minutes: 330
    steps:
      - uses: actions/checkout@v7
        with:
          # Each arm is bundled with its history, and the baseline is origin/main.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 24
          package-manager-cache: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"

      - name: Install
        env:
          PACKAGE: ${{ vars.CONCORDE_E2E_PACKAGE }}
        run: |
          mkdir "$RUNNER_TEMP/tools"
          cd "$RUNNER_TEMP/tools"
          # npm 12 fetches from Git or a URL, and runs Claude Code's install script, only if it is told to.
          echo '{"allowScripts": {"@anthropic-ai/claude-code": true}}' >package.json
          npm pack --allow-git=all --allow-remote=all "${PACKAGE:?}"
          npm install ./concorde-e2e-*.tgz @anthropic-ai/claude-code@2.1.358
          echo "$RUNNER_TEMP/tools/node_modules/.bin" >>"$GITHUB_PATH"
          pip install uv==0.9.28
          git config --global user.name concorde-e2e
          git config --global user.email concorde-e2e@example.invalid

      - name: Install what Concorde's workers need
        run: |
          npm install --prefix "$RUNNER_TEMP/tools" --ignore-scripts @earendil-works/pi-coding-agent@1.10.0
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends bubblewrap fd-find ripgrep socat
          # Ubuntu 24.04 otherwise denies bubblewrap its user namespaces.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      - name: Name the models
        if: github.event_name != 'pull_request'
        env:
          MODELS: ${{ vars.CONCORDE_MODELS }}
          PI_MODELS: ${{ vars.PI_MODELS }}
        run: |
          echo "${MODELS:?}" >"$RUNNER_TEMP/models.json"
          echo "CONCORDE_MODEL_MAP=$RUNNER_TEMP/models.json" >>"$GITHUB_ENV"
          if [ -n "$PI_MODELS" ]; then
            mkdir -p ~/.pi/agent
            echo "$PI_MODELS" >~/.pi/agent/models.json
          fi

      - name: Replay the recordings
        id: replays
        if: github.event_name == 'pull_request'
        run: exec concorde-e2e campaign run .github/replays.yaml --cancel-on-exit >"$RUNNER_TEMP/campaign.json"

      - name: Run the campaign
        id: campaign
        if: github.event_name != 'pull_request'
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        # With `exec`, the signal of a cancelled job reaches the command.
        run: exec concorde-e2e campaign run .github/campaign.yaml --cancel-on-exit >"$RUNNER_TEMP/campaign.json"

      - name: Write the report
        # A campaign that was cut short has a report too.
        if: always() && (steps.replays.outcome != 'skipped' || steps.campaign.outcome != 'skipped')
        env:
          # The report redacts the secrets that it finds in its environment.
          ANTHROPIC_API_KEY: ${{ github.event_name != 'pull_request' && secrets.ANTHROPIC_API_KEY || '' }}
        working-directory: ${{ runner.temp }}
        run: |
          jq '.error // empty' campaign.json
          id=$(jq -er '.campaign // .error.campaign // .error.id' campaign.json)
          mkdir report
          status=0
          concorde-e2e report "$id" --out report/index.html --junit report/junit.xml \
            --markdown report/summary.md --fail-on-regression --fail-on-change || status=$?
          cat report/summary.md >>"$GITHUB_STEP_SUMMARY"
          # A campaign that paused or ran out of budget shows no regression, but has not passed either.
          jq -r '.reason // empty' campaign.json
          jq -e '.state == "finished"' campaign.json >/dev/null
          exit "$status"

      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: campaign-report
          path: ${{ runner.temp }}/report
