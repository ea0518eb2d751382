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
  "packages/server-store": ["protocol", "system", "crypto-envelope/verify", "crypto-envelope/erasure"],
  "packages/audit": ["protocol", "crypto-envelope/verify", "documents"],
  "apps/server": ["server-store", "model", "audit", "protocol", "system", "crypto-envelope/verify"],
  "apps/desktop/electron": ["agent", "protocol", "server", "system"],
  "apps/desktop": ["agent", "protocol"],
  "apps/cli": "any",
};
const PURE = ["packages/protocol", "packages/crypto-envelope", "packages/replay"];

function importsOf(file: string, source: string): string[] {
  // Minifying drops comments. Type imports are made plain first, or they would be dropped too.
  const plain = source.replace(/^(import|export) type (?=[{*])/gm, "$1 ");
  const tsconfigRaw = { compilerOptions: { verbatimModuleSyntax: true } };
  const { code } = transformSync(plain, {
    loader: file.endsWith("x") ? "tsx" : "ts",
    minifyWhitespace: true,
    tsconfigRaw,
  });
  return [...code.matchAll(/(?:\bfrom|\bimport\(?|\brequire\()"([^"]+)"/g)].map((match) => match[1]);
}

function violations(file: string, source: string): string[] {
  const rule = Object.entries(MAY_IMPORT).find(([folder]) => file.startsWith(`${folder}/`))?.[1];
  if (!rule) return [`${file} is in no known package`];
  const home = file.split("/").slice(0, 2).join("/");
  const allowed = (specifier: string): boolean => {
    if (specifier.startsWith(".")) {
      const target = join(dirname(file), specifier).split(sep).join("/");
      if (file.startsWith("packages/crypto-envelope/src/verify/") && target.includes("/seal/")) return false;
      // The server's own entry shares the cipher with devices, and nothing else of theirs.
      if (file.startsWith("packages/crypto-envelope/src/erasure/") && /\/seal\/(?!symmetric\.ts$)/.test(target))
        return false;
      return target === "package.json" || (target.startsWith(`${home}/`) && !target.includes("/test-support/"));
    }
    if (specifier.startsWith("node:")) return !PURE.includes(home) || specifier === "node:crypto";
    const name = /^@junior-sealed\/(.+)/.exec(specifier)?.[1];
    return !name || rule === "any" || rule.some((entry) => name === entry || name.startsWith(`${entry}/`));
  };
  return importsOf(file, source)
    .filter((specifier) => !allowed(specifier))
    .map((specifier) => `${file} imports ${specifier}`);
}

const files = ["packages", "apps"]
  .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true, withFileTypes: true }))
  .map(({ parentPath, name }) => relative(ROOT, join(parentPath, name)).split(sep).join("/"))
  .filter((file) => /\.tsx?$/.test(file) && !/\.(test|d)\.tsx?$|\/(test-support|node_modules)\//.test(file));

test("every package imports only what the architecture allows", () => {
  expect(files.length).toBeGreaterThan(100);
  expect(files.flatMap((file) => violations(file, readFileSync(join(ROOT, file), "utf8")))).toEqual([]);
});

test.for([
  ["apps/server/src/a.ts", 'import { openEvent } from "@junior-sealed/crypto-envelope/seal";'],
  ["apps/server/src/a.ts", 'const vault = await import("@junior-sealed/client-vault");'],
  ["apps/server/src/a.ts", 'import type { Content } from "@junior-sealed/replay";'],
  ["packages/server-store/src/a.ts", 'export * from "../../crypto-envelope/src/seal/index.ts";'],
  ["packages/crypto-envelope/src/verify/a.ts", 'import "../seal/keys.ts";'],
  ["packages/crypto-envelope/src/erasure/a.ts", 'import "../seal/keys.ts";'],
  ["apps/server/src/a.ts", 'import { ErasureKey } from "@junior-sealed/crypto-envelope/erasure";'],
  ["packages/replay/src/a.ts", 'import { writeFileSync } from "node:fs";'],
  ["apps/desktop/host/a.ts", 'import { startServer } from "@junior-sealed/server";'],
])("the check refuses %s when it has: %s", ([file, source]) => {
  expect(violations(file, source)).toHaveLength(1);
});

const manifestOf = (folder: string) => JSON.parse(readFileSync(join(ROOT, folder, "package.json"), "utf8"));
const workspaces = [...new Set(files.map((file) => file.split("/").slice(0, 2).join("/")))];

test.for(workspaces)("%s declares just the packages that it uses, at the versions that ship", (workspace) => {
  const { name, dependencies, devDependencies } = manifestOf(workspace);
  const declared = { ...dependencies, ...devDependencies };
  const paths = [...files, "apps/desktop/build-ui.js"].filter((file) => file.startsWith(`${workspace}/`));
  const used = paths.flatMap((file) => {
    const source = readFileSync(join(ROOT, file), "utf8");
    const required = source.matchAll(/createRequire\([\w.]+\)(?:\.resolve)?\("([^"]+)"/g);
    return [...importsOf(file, source), ...Array.from(required, (match) => match[1])];
  });
  const names = used.flatMap((specifier) => /^(?!node:)(?:@[\w.-]+\/)?\w[\w.-]*/.exec(specifier)?.[0] ?? []);
  expect(Object.keys(declared).sort()).toEqual([...new Set(names)].filter((other) => other !== name).sort());

  const root = manifestOf(".");
  const outside = (list = {}) => Object.entries(list).filter(([other]) => !other.startsWith("@junior-sealed/"));
  expect(Object.entries(root.dependencies)).toEqual(expect.arrayContaining(outside(dependencies)));
  expect(Object.entries(root.devDependencies)).toEqual(expect.arrayContaining(outside(devDependencies)));
});

test("the installed package depends on nothing that no workspace uses", () => {
  const used = workspaces.flatMap((workspace) => Object.keys(manifestOf(workspace).dependencies));
  expect(Object.keys(manifestOf(".").dependencies).filter((name) => !used.includes(name))).toEqual([]);
});

/** Each source file's imports from its own package, type imports included. */
const graph = new Map(
  files.map((file) => [
    file,
    importsOf(file, readFileSync(join(ROOT, file), "utf8"))
      .filter((specifier) => specifier.startsWith("."))
      .map((specifier) => join(dirname(file), specifier).split(sep).join("/")),
  ]),
);

function cyclesIn(imports: Map<string, string[]>): string[] {
  const cycles: string[] = [];
  const done = new Set<string>();
  const visit = (file: string, trail: string[]): void => {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(" > "));
    else if (!done.has(file)) {
      for (const next of imports.get(file) ?? []) visit(next, [...trail, file]);
      done.add(file);
    }
  };
  for (const file of imports.keys()) visit(file, []);
  return cycles;
}

const DOCUMENTS = "packages/documents/src/";
/** A layer of the documents package may import those before it. */
const LAYERS = [
  "errors.ts",
  "model",
  "containers",
  "text",
  "build",
  "formats",
  "read.ts",
  "write",
  "check",
  "edit",
  "compare",
  "index.ts",
];

function goesUpOrSideways(from: string, to: string): boolean {
  const [[fromLayer, fromFormat, inFolder], [toLayer, toFormat, toFolder]] = [from, to].map((file) =>
    file.slice(DOCUMENTS.length).split("/"),
  );
  if (!LAYERS.includes(fromLayer) || LAYERS.indexOf(toLayer) > LAYERS.indexOf(fromLayer)) return true;
  return fromLayer === "formats" && toLayer === "formats" && Boolean(inFolder && toFolder) && fromFormat !== toFormat;
}

test("in the documents package, no layer imports a later one and no format imports another", () => {
  const own = [...graph].filter(([file]) => file.startsWith(DOCUMENTS));
  expect(own.length).toBeGreaterThan(50);
  const wrong = own.flatMap(([file, imports]) =>
    imports.filter((to) => goesUpOrSideways(file, to)).map((to) => `${file} imports ${to}`),
  );
  expect(wrong).toEqual([]);
  expect(goesUpOrSideways(`${DOCUMENTS}formats/mail/a.ts`, `${DOCUMENTS}formats/rtf/b.ts`)).toBe(true);
  expect(goesUpOrSideways(`${DOCUMENTS}text/a.ts`, `${DOCUMENTS}edit/b.ts`)).toBe(true);
});

test("no file imports itself, however indirectly", () => {
  expect(cyclesIn(graph)).toEqual([]);
  expect(
    cyclesIn(
      new Map([
        ["a", ["b"]],
        ["b", ["a"]],
      ]),
    ),
  ).toEqual(["a > b > a"]);
});
