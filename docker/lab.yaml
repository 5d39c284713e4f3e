# The lab as both stacks run it. The token is public, so keep the ports on loopback.
services:
  lab:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      LAB_TOKEN: local-only
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8000/health"]
      interval: 2s
      retries: 15
