# Set the repository's Pages source to "GitHub Actions" first. See docs/pages.md.
name: Pages
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
concurrency:
  group: pages
  cancel-in-progress: false
env:
  NO_COLOR: "1"
jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - name: Run the mock model, and write the report
        run: |
          runs=test-results/runs
          mkdir -p "$runs"
          prompt="Find municipalities named Yokohama"
          deno task lab chat "$prompt" --log "$runs/no-quirk.jsonl"
          for quirk in promises-call call-as-text-hermes drops-index arguments-wrong-type empty-answer; do
            # Exit 1 is the finding that the quirk is there to cause.
            deno task lab chat "$prompt" --model-name "lab-model:$quirk" --log "$runs/$quirk.jsonl" || test $? = 1
          done
          deno task lab eval run --json > "$runs/built-in-suite.json"
          deno task lab report "$runs"/* --out dist/site
      - uses: actions/upload-pages-artifact@v3
        with:
          path: dist/site
  deploy:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
