# Not run: this file has never been built. See docs/guides/deployment.md.
FROM node:22-slim AS build
WORKDIR /app
COPY . .
RUN npm ci --ignore-scripts && npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
ENV NODE_ENV=production FOYER_HOST=0.0.0.0 FOYER_PORT=3000
# Where the embedding model is fetched to.
RUN install -d -o node .foyer
USER node
EXPOSE 3000
HEALTHCHECK --start-period=30s CMD ["node", "-e", "fetch('http://127.0.0.1:3000/healthz').then((r) => process.exit(r.ok ? 0 : 1))"]
# Mount the config at /app/config. Under /app, its modules can import "foyer-chat".
CMD ["node", "dist/server/cli/bin.js", "serve", "/app/config", "--no-preview"]
