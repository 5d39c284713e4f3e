# Not tested: see docs/deploy.md.
name: LibreChat in Docker
on: workflow_dispatch
permissions:
  contents: read
env:
  COMPOSE_FILE: docker/librechat/compose.yaml
  LAB_TOKEN: local-only
  NO_COLOR: "1"
jobs:
  chat:
    runs-on: ubuntu-latest
    timeout-minutes: 25
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - run: mkdir -p test-results
      - run: docker compose up --build --wait --wait-timeout 300
      - name: Create an account
        run: >-
          docker compose exec -T librechat
          npm run create-user -- lab@example.com Lab lab local-only --email-verified=true
      - name: Send a prompt through the page
        run: >-
          deno task lab chat "Find municipalities named Yokohama" --expect 14109
          --client librechat --url http://127.0.0.1:3080 --browser "$(command -v google-chrome)"
          --email lab@example.com --password local-only
          --log test-results/page.jsonl
      - name: Keep the trace and the logs
        if: always()
        run: |
          docker compose logs --timestamps --no-color > test-results/compose.log
          curl -fsS -H "X-Lab-Token: $LAB_TOKEN" http://127.0.0.1:8000/_lab/trace -o test-results/trace.jsonl
      - name: Diagnose the turn
        if: always()
        run: deno task lab why test-results/*.jsonl --expect-tool find_municipalities
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: librechat
          path: test-results
