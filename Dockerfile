# The team server. docs/running/server.md says how to run it.
FROM node:24-bookworm-slim AS build
WORKDIR /app
COPY . .
# A server reads no scan and draws no redline, so those engines are left out.
RUN npm ci --ignore-scripts \
 && npm run build \
 && npm pkg delete workspaces dependencies.docxodus 'dependencies[tesseract.js]' 'dependencies[@tesseract.js-data/eng]' \
 && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
ENV NODE_ENV=production JUNIOR_SERVER_HOME=/var/lib/junior-sealed
RUN ln -s /app/dist/lib/junior-sealed.js /usr/local/bin/junior-sealed \
 && install -d -o node -g node -m 700 /var/lib/junior-sealed
# The image's `node` user. As a number, Kubernetes can check that it is not root.
USER 1000:1000
VOLUME /var/lib/junior-sealed
EXPOSE 8787
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:8787/readyz').then((r) => process.exit(r.ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["junior-sealed"]
CMD ["server", "start", "--host", "0.0.0.0", "--port", "8787"]
