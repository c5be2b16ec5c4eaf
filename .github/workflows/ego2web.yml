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
      max_usd:
        description: Dollars for the whole run, split evenly between the shards
      min_success:
        description: Fail below this success rate, from 0 to 1

permissions:
  contents: read

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      shards: ${{ steps.split.outputs.shards }}
      usd_per_shard: ${{ steps.split.outputs.usd_per_shard }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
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
      - name: Cache the dataset
        id: dataset
        if: inputs.dataset == 'official'
        uses: actions/cache@v4
        with: { path: datasets, key: ego2web-dataset-1, lookup-only: true }
      - name: Download the dataset
        if: inputs.dataset == 'official' && steps.dataset.outputs.cache-hit != 'true'
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
        run: npx ego2web download

  shard:
    needs: plan
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.shards) }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 24, cache: npm }
      - run: npm ci
      # The runner comes with Chrome.
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends ffmpeg
      - name: Restore the dataset
        if: inputs.dataset == 'official'
        uses: actions/cache/restore@v4
        with: { path: datasets, key: ego2web-dataset-1, fail-on-cache-miss: true }
      - name: Restore this shard, if the job is being re-run
        uses: actions/cache/restore@v4
        with:
          path: runs/shard-${{ matrix.shard }}
          key: ego2web-run-${{ github.run_id }}-${{ matrix.shard }}-${{ github.run_attempt }}
          restore-keys: ego2web-run-${{ github.run_id }}-${{ matrix.shard }}-
      - name: Run the shard
        id: run
        # Ends before the job's six hours do, so that the results are saved.
        timeout-minutes: 330
        env:
          PROJECT: ${{ inputs.project }}
          SHARD: ${{ matrix.shard }}/${{ inputs.shards }}
          GREP: ${{ inputs.grep }}
          EGO2WEB_RUN: runs/shard-${{ matrix.shard }}
          EGO2WEB_MAX_USD: ${{ needs.plan.outputs.usd_per_shard }}
          # A shard is green once all its tasks are scored, so "Re-run failed jobs" resumes just the unfinished ones.
          EGO2WEB_MIN_SUCCESS: 0
          PLAYWRIGHT_BLOB_OUTPUT_FILE: runs/shard-${{ matrix.shard }}/blob-${{ matrix.shard }}.zip
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: npx playwright test --project="$PROJECT" --shard="$SHARD" --grep="${GREP:-.}" --add-reporter=blob
      - name: Keep this shard for a re-run
        if: always()
        uses: actions/cache/save@v4
        with:
          path: runs/shard-${{ matrix.shard }}
          key: ego2web-run-${{ github.run_id }}-${{ matrix.shard }}-${{ github.run_attempt }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          # The pattern keeps the shard's folder name in the artifact.
          path: runs/shard-*
          overwrite: true

  merge:
    needs: [plan, shard]
    if: always() && needs.plan.result == 'success'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 24, cache: npm }
      - run: npm ci
      - uses: actions/download-artifact@v5
        with: { pattern: shard-*, path: runs, merge-multiple: true }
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
        if: always()
        env:
          PLAYWRIGHT_HTML_OUTPUT_DIR: runs/merged/playwright-report
          PLAYWRIGHT_HTML_OPEN: never
        run: mkdir -p blob-report && cp runs/shard-*/blob-*.zip blob-report && npx playwright merge-reports --reporter=html blob-report
      - if: always()
        uses: actions/upload-artifact@v4
        with: { name: ego2web-report, path: runs/merged, overwrite: true }
