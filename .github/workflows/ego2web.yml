name: Ego2Web

on:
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
        description: Dataset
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
      min_success:
        description: Fail below this success rate, from 0 to 1
      resume:
        description: The id of an earlier run to carry on from, such as one that met its cap
      full_report:
        description: Also upload Allure's and Playwright's reports, which hold more copies of every picture
        type: boolean

permissions:
  contents: read
  # To read the shards of the run that is resumed.
  actions: read

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      shards: ${{ steps.split.outputs.shards }}
      usd_per_shard: ${{ steps.split.outputs.usd_per_shard }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with: { node-version: 24, cache: npm }
      - run: npm ci
      - name: Split the run
        id: split
        env:
          SHARDS: ${{ inputs.shards }}
          MAX_USD: ${{ inputs.max_usd }}
        run: |
          echo "shards=[$(seq -s, 1 "$SHARDS")]" >> "$GITHUB_OUTPUT"
          echo "usd_per_shard=$(node -p 'process.env.MAX_USD && process.env.MAX_USD / process.env.SHARDS')" >> "$GITHUB_OUTPUT"
      - name: Check the run to resume
        id: resumable
        if: inputs.resume
        env:
          GH_TOKEN: ${{ github.token }}
          RESUME: ${{ inputs.resume }}
          SHARDS: ${{ inputs.shards }}
        run: |
          names=$(gh api "repos/$GITHUB_REPOSITORY/actions/runs/$RESUME/artifacts" --paginate --jq '.artifacts[] | select(.expired | not) | .name')
          if ! grep -q -- "-of-$SHARDS$" <<< "$names"; then
            echo "::error::Run $RESUME has no results in $SHARDS shards. Give the number of shards that it had, before its artifacts expire."
            exit 1
          fi
      - name: Cache the dataset
        id: dataset
        if: inputs.dataset == 'official'
        uses: actions/cache@v6
        with: { path: datasets, key: ego2web-dataset-1, lookup-only: true }
      - name: Download the dataset
        if: inputs.dataset == 'official' && steps.dataset.outputs.cache-hit != 'true'
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
        run: sudo apt-get update && sudo apt-get install -y --no-install-recommends ffmpeg && npx ego2web download

  shard:
    needs: plan
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.shards) }}
    env:
      FOLDER: shard-${{ matrix.shard }}
      PACK: shard-${{ matrix.shard }}-of-${{ inputs.shards }}
    steps:
      - uses: actions/checkout@v7
      - name: Restore this shard, if the job is being re-run
        id: rerun
        uses: actions/cache/restore@v6
        with:
          path: ${{ env.PACK }}.tar
          key: ego2web-run-${{ github.run_id }}-${{ matrix.shard }}-${{ github.run_attempt }}
          restore-keys: ego2web-run-${{ github.run_id }}-${{ matrix.shard }}-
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
      # The runner comes with Chrome.
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends ffmpeg
      - name: Restore the dataset
        id: dataset
        if: inputs.dataset == 'official'
        uses: actions/cache/restore@v6
        with: { path: datasets, key: ego2web-dataset-1 }
      - name: Download the dataset again, if GitHub has dropped the cache
        id: download
        if: inputs.dataset == 'official' && steps.dataset.outputs.cache-hit != 'true'
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
        run: npx ego2web download
      - name: Run the shard
        id: run
        # Ends before the job's six hours do, so that the results are saved.
        timeout-minutes: 330
        env:
          PROJECT: ${{ inputs.project }}
          SHARD: ${{ matrix.shard }}/${{ inputs.shards }}
          GREP: ${{ inputs.grep }}
          EGO2WEB_RUN: runs/shard-${{ matrix.shard }}
          EGO2WEB_LIMIT: ${{ inputs.limit }}
          EGO2WEB_SEED: ${{ inputs.seed }}
          EGO2WEB_MAX_USD: ${{ needs.plan.outputs.usd_per_shard }}
          # A shard is green once all its tasks are scored, so "Re-run failed jobs" resumes just the unfinished ones.
          EGO2WEB_MIN_SUCCESS: 0
          PLAYWRIGHT_BLOB_OUTPUT_FILE: runs/shard-${{ matrix.shard }}/blob-${{ matrix.shard }}.zip
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: npx playwright test --project="$PROJECT" --shard="$SHARD" --grep="${GREP:-.}" --add-reporter=blob
      - name: Pack the shard, with each picture once
        id: pack
        if: always() && steps.unpack.outcome == 'success'
        env:
          FULL_REPORT: ${{ inputs.full_report }}
        run: |
          [ "$FULL_REPORT" = true ] || rm -f "runs/$FOLDER"/blob-*.zip
          # Agents often store the same picture many times. Once the copies are links, tar stores the bytes once.
          hardlink --quiet --content --include '\.(jpg|png|mp4)$' "runs/$FOLDER" || echo '::warning::The copies stay.'
          tar -cf "$PACK.tar" --exclude=recordings -C runs "$FOLDER"
      - name: Keep this shard for a re-run
        if: always() && steps.pack.outcome == 'success'
        uses: actions/cache/save@v6
        with:
          path: ${{ env.PACK }}.tar
          key: ego2web-run-${{ github.run_id }}-${{ matrix.shard }}-${{ github.run_attempt }}
      - if: always() && steps.pack.outcome == 'success'
        uses: actions/upload-artifact@v7
        with: { name: '${{ env.PACK }}', path: '${{ env.PACK }}.tar', overwrite: true, retention-days: 14 }

  merge:
    needs: [plan, shard]
    if: always() && needs.plan.result == 'success'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with: { node-version: 24, cache: npm }
      - run: npm ci
      - uses: actions/download-artifact@v8
        with: { pattern: shard-*, merge-multiple: true }
      - name: Unpack the shards
        id: unpack
        run: mkdir -p runs && for pack in shard-*.tar; do tar -xf "$pack" -C runs; done
      - name: Merge the shards
        id: merge
        env:
          EGO2WEB_MIN_SUCCESS: ${{ inputs.min_success }}
        run: npx ego2web report runs/shard-* --out runs/merged
      - name: Write the job summary
        id: summary
        if: always()
        run: cat runs/merged/summary.md >> "$GITHUB_STEP_SUMMARY"
      - name: Merge Playwright's HTML report
        id: html
        if: always() && inputs.full_report
        env:
          PLAYWRIGHT_HTML_OUTPUT_DIR: runs/merged/playwright-report
          PLAYWRIGHT_HTML_OPEN: never
        run: mkdir -p blob-report && cp runs/shard-*/blob-*.zip blob-report && npx playwright merge-reports --reporter=html blob-report
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: ego2web-report
          # The files at the top of a run folder are its scores and report.html. The pictures stay with the shards.
          path: ${{ inputs.full_report && 'runs/merged' || 'runs/merged/*.*' }}
          overwrite: true
          retention-days: 14
