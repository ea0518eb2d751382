// Adds a migration for what has changed in the tables and routines: node packages/server-store/scripts/generate-migration.ts NAME
// Earlier migrations stay as they are, since a database that was made from another text of one is refused.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { PgDialect } from "drizzle-orm/pg-core";
import { ROUTINES } from "../src/schema/routines.ts";

const [name] = process.argv.slice(2);
if (!name) throw new Error("Give the migration a name.");
const root = fileURLToPath(new URL("..", import.meta.url));
const folder = join(root, "migrations");
const kit = join(dirname(createRequire(import.meta.url).resolve("drizzle-kit")), "bin.cjs");
const migrations = (): string[] => readdirSync(folder).filter((file) => file.endsWith(".sql"));

function generate(...flags: string[]): void {
  const config = join(mkdtempSync(join(tmpdir(), "junior-migration-")), "config.json");
  const schema = "src/schema/index.ts";
  writeFileSync(config, JSON.stringify({ dialect: "postgresql", schema, out: "migrations" }));
  execFileSync(process.execPath, [kit, "generate", `--name=${name}`, `--config=${config}`, ...flags], {
    cwd: root,
    stdio: "inherit",
  });
  rmSync(dirname(config), { recursive: true });
}

generate();
const written = migrations()
  .map((file) => readFileSync(join(folder, file), "utf8"))
  .join("");
const changed = ROUTINES.map((routine) => new PgDialect().sqlToQuery(routine.inlineParams()).sql).filter(
  (text) => !written.includes(text),
);
if (changed.length > 0) {
  generate("--custom");
  const statements = changed.map(
    (text) =>
      `\n${text.replace(/^CREATE FUNCTION (\w+)/, "DROP FUNCTION IF EXISTS $1;\n--> statement-breakpoint\n$&")};\n`,
  );
  appendFileSync(join(folder, migrations().sort().at(-1) as string), statements.join("--> statement-breakpoint"));
}
