# From the repository's root: docker build -f docker/Dockerfile -t toolcall-lab .
# Not tested: see docs/deploy.md.
FROM denoland/deno:alpine-2.9.6

WORKDIR /app
COPY . .
RUN deno install --frozen --entrypoint main.ts \
  && mkdir /config /traces \
  && chown -R deno:deno /traces "$DENO_DIR"

USER deno
WORKDIR /config
ENV MCP_HOST=0.0.0.0 PORT=8000 DENO_NO_UPDATE_CHECK=1
EXPOSE 8000
ENTRYPOINT ["sh", "/app/docker/entrypoint.sh"]
