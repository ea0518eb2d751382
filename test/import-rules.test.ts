// Who may import what. Above all, no server code can reach a key or a plaintext schema.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { transformSync } from "esbuild";
import { expect, test } from "vitest";

const ROOT = resolve(import.meta.dirname, "..");
const DEVICE = ["protocol", "crypto-envelope", "client-vault", "replay", "documents", "local-tools", "model", "system"];

/** The first folder that holds a file decides. A package's name covers its entries; an entry's name covers that alone. */
const MAY_IMPORT: Record<string, string[] | "any"> = {
  "packages/protocol": [],
  "packages/crypto-envelope": ["protocol"],
  "packages/system": ["protocol"],
  "packages/client-vault": ["protocol", "system", "crypto-envelope"],
  "packages/replay": ["protocol"],
  "packages/documents": [],
  "packages/local-tools": ["protocol", "system", "documents"],
  "packages/model": ["protocol", "system"],
  "packages/agent": DEVICE,
  "packages/server-store": ["protocol", "system", "crypto-envelope/verify"],
  "packages/audit": ["protocol", "crypto-envelope/verify", "documents"],
  "apps/server": ["server-store", "model", "audit", "protocol", "system", "crypto-envelope/verify"],
  "apps/desktop/electron": ["agent", "protocol", "server", "system"],
  "apps/desktop": ["agent", "protocol"],
  "apps/cli": "any",
};
const PURE = ["packages/protocol", "packages/crypto-envelope", "packages/replay"];

function violations(file: string, source: string): string[] {
  const rule = Object.entries(MAY_IMPORT).find(([folder]) => file.startsWith(`${folder}/`))?.[1];
  if (!rule) return [`${file} is in no known package`];
  const home = file.split("/").slice(0, 2).join("/");
  // Minifying drops comments. Type imports are made plain first, or they would be dropped too.
  const plain = source.replace(/^(import|export) type (?=[{*])/gm, "$1 ");
  const tsconfigRaw = { compilerOptions: { verbatimModuleSyntax: true } };
  const { code } = transformSync(plain, {
    loader: file.endsWith("x") ? "tsx" : "ts",
    minifyWhitespace: true,
    tsconfigRaw,
  });
  const specifiers = [...code.matchAll(/(?:\bfrom|\bimport\(?|\brequire\()"([^"]+)"/g)].map((match) => match[1]);
  const allowed = (specifier: string): boolean => {
    if (specifier.startsWith(".")) {
      const target = join(dirname(file), specifier).split(sep).join("/");
      if (file.startsWith("packages/crypto-envelope/src/verify/") && target.includes("/seal/")) return false;
      return target === "package.json" || (target.startsWith(`${home}/`) && !target.includes("/test-support/"));
    }
    if (specifier.startsWith("node:")) return !PURE.includes(home) || specifier === "node:crypto";
    const name = /^@junior-sealed\/(.+)/.exec(specifier)?.[1];
    return !name || rule === "any" || rule.some((entry) => name === entry || name.startsWith(`${entry}/`));
  };
  return specifiers.filter((specifier) => !allowed(specifier)).map((specifier) => `${file} imports ${specifier}`);
}

test("every package imports only what the architecture allows", () => {
  const files = ["packages", "apps"]
    .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true, withFileTypes: true }))
    .map(({ parentPath, name }) => relative(ROOT, join(parentPath, name)).split(sep).join("/"))
    .filter((file) => /\.tsx?$/.test(file) && !/\.(test|d)\.tsx?$|\/(test-support|node_modules)\//.test(file));
  expect(files.length).toBeGreaterThan(100);
  expect(files.flatMap((file) => violations(file, readFileSync(join(ROOT, file), "utf8")))).toEqual([]);
});

test.for([
  ["apps/server/src/a.ts", 'import { openEvent } from "@junior-sealed/crypto-envelope/seal";'],
  ["apps/server/src/a.ts", 'const vault = await import("@junior-sealed/client-vault");'],
  ["apps/server/src/a.ts", 'import type { Content } from "@junior-sealed/replay";'],
  ["packages/server-store/src/a.ts", 'export * from "../../crypto-envelope/src/seal/index.ts";'],
  ["packages/crypto-envelope/src/verify/a.ts", 'import "../seal/keys.ts";'],
  ["packages/replay/src/a.ts", 'import { writeFileSync } from "node:fs";'],
  ["apps/desktop/host/a.ts", 'import { startServer } from "@junior-sealed/server";'],
])("the check refuses %s when it has: %s", ([file, source]) => {
  expect(violations(file, source)).toHaveLength(1);
});
