// Builds the product into dist/. Plain JavaScript, since it also runs at install time on whatever Node the user has.
import { createHash } from "node:crypto";
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildUi } from "../apps/desktop/build-ui.js";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** Every file that the build depends on, relative to the root. */
function sourceFiles(folders = ["packages", "apps"]) {
  return folders.flatMap((folder) =>
    readdirSync(join(ROOT, folder), { withFileTypes: true }).flatMap((entry) => {
      if (/^(node_modules|test-support)$|\.test\.tsx?$/.test(entry.name)) return [];
      return entry.isDirectory() ? sourceFiles([join(folder, entry.name)]) : [join(folder, entry.name)];
    }),
  );
}

/** Changes whenever a build would. */
export function fingerprint() {
  const hash = createHash("sha256");
  for (const path of ["package.json", join("scripts", "build.js"), ...sourceFiles()]) {
    hash.update(`${path}\0`).update(readFileSync(join(ROOT, path)));
  }
  return hash.digest("hex").slice(0, 16);
}

export function isBuilt(outDir) {
  const stamp = join(outDir, "fingerprint");
  return existsSync(stamp) && readFileSync(stamp, "utf8") === fingerprint();
}

function licensesOf(bundledFiles) {
  const folders = new Set(bundledFiles.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(ROOT, folder, "package.json"), "utf8"));
    const files = readdirSync(join(ROOT, folder)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [
      `${name} ${version} (${license})`,
      ...files.map((file) => readFileSync(join(ROOT, folder, file), "utf8")),
    ].join("\n\n");
  });
  return notices.join("\n\n");
}

/** Every command loads these. As some 160 separate files, they take twice as long to load. */
const ALWAYS_LOADED = ["@hono/node-server", "@noble/hashes", "commander", "diff", "hono", "stemmer", "zod"];

/** Zod imports its English messages directly. Its other languages are a third of its code, and we use none. */
const withoutZodLocales = {
  name: "without-zod-locales",
  setup: (build) =>
    build.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({ contents: "export {};" })),
};

/**
 * Our own packages are bundled, flat, into lib/, and most `dependencies` stay in node_modules. Drizzle is a devDependency so
 * that it is bundled too: loading its hundreds of files takes most of a second. A benchmark adds its own program, by
 * name, in `entryPoints`.
 */
export async function build(outDir, entryPoints = {}) {
  const esbuild = await import("esbuild");
  const stamp = fingerprint();
  const { dependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const workers = sourceFiles().filter((path) => path.endsWith("-worker.ts"));
  rmSync(outDir, { recursive: true, force: true });
  const { metafile } = await esbuild.build({
    absWorkingDir: ROOT,
    entryPoints: {
      "junior-sealed": "apps/cli/src/junior-sealed.ts",
      "electron-main": "apps/desktop/electron/main.ts",
      ...Object.fromEntries(workers.map((path) => [basename(path, ".ts"), path])),
      ...entryPoints,
    },
    outdir: join(outDir, "lib"),
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    external: [...Object.keys(dependencies).filter((name) => !ALWAYS_LOADED.includes(name)), "electron"],
    plugins: [withoutZodLocales],
    // electron-updater is bundled, and is CommonJS.
    banner: {
      js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
    },
    metafile: true,
    logLevel: "warning",
  });
  writeFileSync(join(outDir, "lib", "THIRD-PARTY-LICENSES.txt"), licensesOf(Object.keys(metafile.inputs)));
  chmodSync(join(outDir, "lib", "junior-sealed.js"), 0o755);
  cpSync(join(ROOT, "packages/server-store/migrations"), join(outDir, "migrations"), { recursive: true });
  await buildUi(join(outDir, "ui"));
  writeFileSync(join(outDir, "fingerprint"), stamp);
}

const dist = join(ROOT, "dist");
if (process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url) && !isBuilt(dist))
  await build(dist);
