name: Ego2Web

on:
  # Each run costs money, so these two are left for you to switch on. They use the defaults under `env` below.
  # pull_request:
  # schedule:
  #   - cron: '23 3 * * *'
  workflow_dispatch:
    inputs:
      project:
        description: Playwright project
        default: gemini
      shards:
        description: Number of shards
        type: number
        default: 10
      dataset:
        description: Dataset. With sample, nothing is downloaded, and your config's own data is used if it names any
        type: choice
        options: [official, sample]
      grep:
        description: Only tests that match, such as @knowledge-lookup
      limit:
        description: Only a fair subset of this many tasks
      seed:
        description: Which subset, as a whole number
      max_usd:
        description: Dollars for the whole run, split evenly between the shards
        default: '5'
      min_success:
        description: Fail below this success rate, from 0 to 1
      baseline:
        description: Fail if the run is worse than this results.csv in the repository
      resume:
        description: The id of an earlier run to carry on from, such as one that met its cap
      full_report:
        description: Also upload Allure's and Playwright's reports, which hold more copies of every picture
        type: boolean
  workflow_call:
    inputs:
      project: { type: string }
      shards: { type: number }
      dataset: { type: string }
      grep: { type: string }
      limit: { type: string }
      seed: { type: string }
      max_usd: { type: string }
      min_success: { type: string }
      baseline: { type: string }
      resume: { type: string }
      full_report: { type: boolean }
      prefix:
        description: The start of each artifact's name, if one workflow calls this several times
        type: string
    secrets:
      GEMINI_API_KEY: { required: false }
      OPENAI_API_KEY: { required: false }
      ANTHROPIC_API_KEY: { required: false }
      HF_TOKEN: { required: false }

# A schedule and a pull request have no inputs, so they get the value after each `||`.
env:
  PROJECT: ${{ inputs.project || 'gemini' }}
  SHARDS: ${{ inputs.shards || 1 }}
  DATASET: ${{ inputs.dataset || 'sample' }}
  GREP: ${{ inputs.grep || '.' }}
  LIMIT: ${{ inputs.limit || '' }}
  MAX_USD: ${{ inputs.max_usd || '5' }}
  BASELINE: ${{ inputs.baseline || '' }}
  FULL_REPORT: ${{ inputs.full_report || github.event_name == 'schedule' }}
  PREFIX: ${{ inputs.prefix }}

# A new push to a pull request stops the run for the last one, which would only cost money.
concurrency:
  group: ego2web-${{ inputs.prefix }}${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

permissions:
  contents: read
  # To read the shards of the run that is resumed.
  actions: read

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      skipped: ${{ steps.secrets.outputs.skipped }}
      shards: ${{ steps.split.outputs.shards }}
      usd_per_shard: ${{ steps.split.outputs.usd_per_shard }}
    steps:
      - name: Skip a pull request that gets no secrets
        id: secrets
        env:
          IS_OUTSIDER: ${{ github.event.pull_request && (github.event.pull_request.head.repo.full_name != github.repository || github.actor == 'dependabot[bot]') }}
          HAS_KEY: ${{ secrets.GEMINI_API_KEY != '' || secrets.OPENAI_API_KEY != '' || secrets.ANTHROPIC_API_KEY != '' }}
        run: |
          if [ "$IS_OUTSIDER" = true ] && [ "$HAS_KEY" != true ]; then
            reason='Ego2Web was skipped: a pull request from a fork or from Dependabot gets no secrets, so no model can be called.'
            echo "::notice::$reason"
            echo "$reason" >> "$GITHUB_STEP_SUMMARY"
            echo skipped=true >> "$GITHUB_OUTPUT"
          fi
      - uses: actions/checkout@v7
      - name: Split the run
        id: split
        run: |
          fail() { echo "::error::$1"; exit 1; }
          [[ $SHARDS =~ ^[1-9][0-9]{0,2}$ ]] || fail 'shards must be a whole number, from 1 to 256.'
          [[ $MAX_USD =~ ^[0-9]*\.?[0-9]+$ && $MAX_USD =~ [1-9] ]] || fail 'max_usd must be a number of dollars above 0, such as 5.'
          [ -z "$BASELINE" ] || [ -e "$BASELINE" ] || [ -e "${BASELINE%:*}" ] || fail 'The baseline is not in the repository. Commit it.'
          echo "shards=[$(seq -s, 1 "$SHARDS")]" >> "$GITHUB_OUTPUT"
          echo "usd_per_shard=$(node -p 'process.env.MAX_USD / process.env.SHARDS')" >> "$GITHUB_OUTPUT"
          if [ "$DATASET" = official ] && [ -z "$LIMIT" ]; then
            echo "::notice::The screenshots of 500 tasks take 0.5 to 1.3 GB, and a free private repository holds 500 MB of artifacts. If an upload is refused, the scores come from the Actions cache."
          fi
      - name: Check the run to resume
        id: resumable
        if: inputs.resume
        env:
          GH_TOKEN: ${{ github.token }}
          RESUME: ${{ inputs.resume }}
        run: |
          names=$(gh api "repos/$GITHUB_REPOSITORY/actions/runs/$RESUME/artifacts" --paginate --jq '.artifacts[] | select(.expired | not) | .name')
          cached=$(gh api "repos/$GITHUB_REPOSITORY/actions/caches?key=ego2web-run-$RESUME-" --paginate --jq '.actions_caches[].key')
          if ! grep -Eq -- "-of-$SHARDS(-[0-9]+)?$" <<< "$names"$'\n'"$cached"; then
            echo "::error::Run $RESUME has no results in $SHARDS shards. Give the number of shards that it had, before its artifacts expire."
            exit 1
          fi
      - name: Cache the dataset
        id: dataset
        if: env.DATASET == 'official' && !steps.secrets.outputs.skipped
        uses: actions/cache@v6
        with: { path: datasets, key: ego2web-dataset-1, lookup-only: true }
      - uses: actions/setup-node@v7
        with: { node-version: 24, cache: npm }
      - name: Download the dataset
        if: env.DATASET == 'official' && !steps.secrets.outputs.skipped && steps.dataset.outputs.cache-hit != 'true'
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
        run: npm ci && sudo apt-get update && sudo apt-get install -y --no-install-recommends ffmpeg && npx ego2web download

  shard:
    needs: plan
    if: ${{ !needs.plan.outputs.skipped }}
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.shards) }}
    env:
      FOLDER: shard-${{ matrix.shard }}
      PACK: ${{ inputs.prefix }}shard-${{ matrix.shard }}-of-${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v7
      - name: Restore this shard, if the job is being re-run or resumed
        id: rerun
        uses: actions/cache/restore@v6
        with:
          path: ${{ env.PACK }}.tar
          key: ego2web-run-${{ github.run_id }}-${{ env.PACK }}-${{ github.run_attempt }}
          restore-keys: |
            ego2web-run-${{ github.run_id }}-${{ env.PACK }}-
            ego2web-run-${{ inputs.resume }}-${{ env.PACK }}-
      - name: Fetch this shard from the run to resume
        if: inputs.resume && !steps.rerun.outputs.cache-matched-key
        uses: actions/download-artifact@v8
        with:
          # Unlike a name, a pattern lets a shard that uploaded nothing start afresh.
          pattern: ${{ env.PACK }}
          merge-multiple: true
          run-id: ${{ inputs.resume }}
          github-token: ${{ github.token }}
      - name: Unpack what this shard has done
        id: unpack
        run: mkdir -p runs && if [ -f "$PACK.tar" ]; then tar -xf "$PACK.tar" -C runs; fi
      - uses: actions/setup-node@v7
        with: { node-version: 24, cache: npm }
      - run: npm ci
      # The runner comes with Chrome, which is chosen before its Chromium because it plays H.264.
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends ffmpeg
      - name: Restore the dataset
        id: dataset
        if: env.DATASET == 'official'
        uses: actions/cache/restore@v6
        with: { path: datasets, key: ego2web-dataset-1 }
      - name: Download the dataset again, if GitHub has dropped the cache
        id: download
        if: env.DATASET == 'official' && steps.dataset.outputs.cache-hit != 'true'
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
        run: npx ego2web download
      - name: Run the shard
        id: run
        # Ends before the job's six hours do, so that the results are saved.
        timeout-minutes: 330
        env:
          SHARD: ${{ matrix.shard }}
          EGO2WEB_RUN: runs/shard-${{ matrix.shard }}
          EGO2WEB_LIMIT: ${{ env.LIMIT }}
          EGO2WEB_SEED: ${{ inputs.seed }}
          EGO2WEB_MAX_USD: ${{ needs.plan.outputs.usd_per_shard }}
          # A shard is green once all its tasks are scored, so "Re-run failed jobs" resumes just the unfinished ones.
          EGO2WEB_MIN_SUCCESS: 0
          PLAYWRIGHT_BLOB_OUTPUT_FILE: runs/shard-${{ matrix.shard }}/blob-${{ matrix.shard }}.zip
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: npx playwright test --project="$PROJECT" --shard="$SHARD/$SHARDS" --grep="$GREP" --add-reporter=blob
      - name: Pack the shard, with each picture once
        id: pack
        if: always() && steps.unpack.outcome == 'success'
        run: |
          [ "$FULL_REPORT" = true ] || rm -f "runs/$FOLDER"/blob-*.zip
          # Agents often store the same picture many times. Once the copies are links, tar stores the bytes once.
          hardlink --quiet --content --include '\.(jpg|png|mp4)$' "runs/$FOLDER" || echo '::warning::The copies stay.'
          tar -cf "$PACK.tar" --exclude=recordings -C runs "$FOLDER"
      - name: Keep this shard in the cache, which has a quota of its own
        if: always() && steps.pack.outcome == 'success'
        uses: actions/cache/save@v6
        with:
          path: ${{ env.PACK }}.tar
          key: ego2web-run-${{ github.run_id }}-${{ env.PACK }}-${{ github.run_attempt }}
      - if: always() && steps.pack.outcome == 'success'
        continue-on-error: true
        uses: actions/upload-artifact@v7
        with: { name: '${{ env.PACK }}', path: '${{ env.PACK }}.tar', overwrite: true, retention-days: 14 }

  merge:
    needs: [plan, shard]
    if: always() && needs.plan.result == 'success' && !needs.plan.outputs.skipped
    runs-on: ubuntu-latest
    permissions:
      contents: read
      # For the comment.
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with: { node-version: 24, cache: npm }
      - run: npm ci
      - uses: actions/download-artifact@v8
        continue-on-error: true
        with: { pattern: '${{ inputs.prefix }}shard-*', merge-multiple: true }
      # The cache action restores one entry, so its library is used for any number of shards.
      - name: Take the shards whose upload was refused from the cache
        id: recover
        uses: actions/github-script@v8
        with:
          script: |
            const { PREFIX, SHARDS, GITHUB_RUN_ID, RUNNER_TEMP } = process.env;
            const packs = Array.from({ length: Number(SHARDS) }, (_, index) => `${PREFIX}shard-${index + 1}-of-${SHARDS}`);
            const missing = packs.filter((pack) => !require('node:fs').existsSync(`${pack}.tar`));
            if (missing.length === 0) return;
            await exec.exec('npm', ['install', '--prefix', RUNNER_TEMP, '--ignore-scripts', '@actions/cache@6']);
            const { restoreCache } = await import(`${RUNNER_TEMP}/node_modules/@actions/cache/lib/cache.js`);
            for (const pack of missing) {
              const key = `ego2web-run-${GITHUB_RUN_ID}-${pack}-`;
              if (!(await restoreCache([`${pack}.tar`], key, [key]))) core.warning(`${pack} was not found, so its tasks are missing.`);
            }
      - name: Unpack the shards
        id: unpack
        if: ${{ !cancelled() }}
        run: mkdir -p runs && for pack in "$PREFIX"shard-*.tar; do tar -xf "$pack" -C runs; done
      - name: Restore the trend of the nightly runs
        if: github.event_name == 'schedule'
        uses: actions/cache/restore@v6
        with:
          path: allure-history.jsonl
          key: ego2web-history-${{ env.PROJECT }}/${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: ego2web-history-${{ env.PROJECT }}/
      - name: Merge the shards
        id: merge
        if: always() && steps.unpack.outcome == 'success'
        env:
          EGO2WEB_MIN_SUCCESS: ${{ inputs.min_success }}
        run: npx ego2web report runs/shard-* --out runs/merged --history allure-history.jsonl
      - name: Keep the trend
        if: always() && github.event_name == 'schedule' && hashFiles('allure-history.jsonl')
        uses: actions/cache/save@v6
        with:
          path: allure-history.jsonl
          key: ego2web-history-${{ env.PROJECT }}/${{ github.run_id }}-${{ github.run_attempt }}
      - name: Compare with the baseline
        id: compare
        if: always() && env.BASELINE
        run: npx ego2web compare "$BASELINE" runs/merged --fail-if-worse --markdown > comparison.md 2>&1
      - name: Write the job summary
        id: summary
        if: always()
        run: for part in comparison.md runs/merged/summary.md; do [ ! -f "$part" ] || { cat "$part"; echo; }; done | tee -a "$GITHUB_STEP_SUMMARY"
      - name: Write the comparison in one comment, which later runs keep up to date
        id: comment
        if: ${{ !cancelled() && env.BASELINE && github.event.pull_request }}
        continue-on-error: true
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          export MARK="<!-- ego2web $PREFIX$PROJECT -->"
          run="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
          printf '%s\n%s\n\n[The run and its report](%s)\n' "$MARK" "$(cat comparison.md)" "$run" > comment.md
          issues="repos/$GITHUB_REPOSITORY/issues"
          ours=$(gh api "$issues/$NUMBER/comments" --paginate --jq '.[] | select(.user.type == "Bot" and (.body | startswith(env.MARK))) | .id' | tail -n 1)
          if [ -n "$ours" ]; then gh api -X PATCH "$issues/comments/$ours" -F body=@comment.md --silent
          else gh api -X POST "$issues/$NUMBER/comments" -F body=@comment.md --silent; fi
      - name: Merge Playwright's HTML report
        id: html
        if: always() && env.FULL_REPORT == 'true'
        env:
          PLAYWRIGHT_HTML_OUTPUT_DIR: runs/merged/playwright-report
          PLAYWRIGHT_HTML_OPEN: never
        run: mkdir -p blob-report && cp runs/shard-*/blob-*.zip blob-report && npx playwright merge-reports --reporter=html blob-report
      - id: upload
        if: always()
        continue-on-error: true
        uses: actions/upload-artifact@v7
        with:
          name: ${{ inputs.prefix }}ego2web-report
          # The scores, report.html and its episodes. Without the full report, the pictures stay with the shards.
          path: |
            runs/merged/*.*
            runs/merged/report
            ${{ env.FULL_REPORT == 'true' && 'runs/merged' || '' }}
          overwrite: true
          retention-days: 14
