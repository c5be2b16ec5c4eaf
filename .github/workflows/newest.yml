# Our peer range allows every later Playwright, and Allure is pinned because we style its page. This finds out, before a
# user does, what a new release of either changes.
name: Newest Playwright and Allure

on:
  schedule:
    - cron: '17 4 * * *'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        playwright: [latest, next]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with: { node-version: latest, cache: npm }
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends ffmpeg
      - run: npm ci --ignore-scripts
      - name: Install the newest releases
        env:
          PLAYWRIGHT: ${{ matrix.playwright }}
        # A prerelease lies outside every peer range, so npm has to be forced.
        run: |
          npm install --no-save --ignore-scripts --force "@playwright/test@$PLAYWRIGHT" allure@latest allure-playwright@latest allure-js-commons@latest
          npx playwright --version
          npx allure --version
      - run: npm test
      - run: npm run test:slow -- tests/run tests/guest tests/safety tests/reports tests/formats
        if: ${{ !cancelled() }}
