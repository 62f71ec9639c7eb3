# The image of the `worker` and `cli` services in docker-compose.yml. See docs/temporal-service.md.
FROM node:24.16.0-bookworm-slim AS base

FROM base AS build
WORKDIR /source
COPY . .
# `npm ci` builds. package-lock.json pins Claude Code, and the dependencies that stay.
RUN npm ci --include=dev \
  && mkdir /out \
  && cp "node_modules/@anthropic-ai/claude-code-linux-$(node -p process.arch)/claude" /out/claude \
  && npm pack --ignore-scripts --pack-destination /out \
  && tar -xzf /out/concorde-e2e-*.tgz -C /out \
  && npm prune --omit=dev --ignore-scripts \
  && mv node_modules /out/package/

FROM base
# Debian 12 has Python 3.11, and util-linux in every image. Concorde's installer needs uv and npm.
# Its workers need pi, bubblewrap, fd, ripgrep and socat.
RUN apt-get update \
  && apt-get install -y --no-install-recommends \
    bubblewrap ca-certificates fd-find git procps python3 python3-venv ripgrep socat tini \
  && rm -rf /var/lib/apt/lists/*
RUN npm install --global --ignore-scripts @earendil-works/pi-coding-agent@1.10.0 && npm cache clean --force
COPY --from=ghcr.io/astral-sh/uv:0.9.28 /uv /usr/local/bin/uv
COPY --from=build /out/claude /usr/local/bin/claude
COPY --from=build /out/package /opt/concorde-e2e

# An empty volume takes its owner from the folder that it is mounted on. A mounted checkout may have another owner.
ARG USER_ID=1000
RUN ln -s /opt/concorde-e2e/dist/cli.cjs /usr/local/bin/concorde-e2e \
  && usermod --uid "$USER_ID" node \
  && install -d -o node -g node /store /home/node/state /home/node/projects \
  && git config --system user.name concorde-e2e \
  && git config --system user.email concorde-e2e@example.invalid \
  && git config --system --add safe.directory /concorde \
  && git config --system --add safe.directory /concorde/.git

ENV CONCORDE_E2E_STORE=/store \
  CONCORDE_E2E_HOME=/home/node/state \
  CONCORDE_E2E_ROOT=/home/node/projects \
  DISABLE_AUTOUPDATER=1 \
  LANG=C.UTF-8
USER node
WORKDIR /home/node
# Jobs are detached, so process 1 must reap them. tini gives SIGTERM to the worker alone, which lets its sessions finish.
ENTRYPOINT ["tini", "--"]
CMD ["concorde-e2e", "worker"]
