import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { marked } from "marked";
import { expect, test } from "vitest";

const ROOT = join(import.meta.dirname, "..");
const find = (...patterns: string[]) =>
  globSync(patterns, { cwd: ROOT, exclude: (path) => /(^|[\\/])node_modules$/.test(path) });
const read = (path: string) => readFileSync(join(ROOT, path), "utf8");

/** A page's links, the anchors that GitHub gives its headings, and what it sets as code. */
function parse(page: string) {
  const found = { links: [] as string[], anchors: [] as string[], code: [] as string[] };
  marked.walkTokens(marked.lexer(read(page)), (token) => {
    if (token.type === "link" || token.type === "image") found.links.push(token.href);
    if (token.type === "codespan") found.code.push(token.text);
    if (token.type === "heading")
      found.anchors.push(
        token.text
          .toLowerCase()
          .replace(/[^\p{L}\p{N} _-]/gu, "")
          .replaceAll(" ", "-"),
      );
  });
  return found;
}

const pages = new Map(find("*.md", "{docs,policies}/**/*.md").map((page) => [page, parse(page)]));

function leadsSomewhere(from: string, link: string): boolean {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(from), path) : from;
  return anchor ? Boolean(pages.get(target)?.anchors.includes(anchor)) : existsSync(join(ROOT, target));
}

test("every relative link in the manual leads to a file, and to a heading if it names one", () => {
  const links = [...pages].flatMap(([page, { links }]) =>
    links.filter((link) => !/^[a-z]+:/.test(link)).map((link) => [page, link] as const),
  );
  expect(links).toContainEqual(["README.md", "THREAT_MODEL.md"]);
  expect(links.filter(([page, link]) => !leadsSomewhere(page, link))).toEqual([]);
});

test("the README links to every page under docs", () => {
  const linked = pages.get("README.md")?.links.map((link) => relative(ROOT, join(ROOT, link)));
  expect(linked).toEqual(expect.arrayContaining(find("docs/**/*.md")));
});

test("every source file that the manual names exists", () => {
  const named = [...pages.values()]
    .flatMap(({ code }) => code)
    .filter((text) => /^(apps|packages|scripts|test|\.ci|\.github)\/[\w./-]+$/.test(text));
  expect(named).toContain("test/nothing-readable.slow.test.ts");
  expect(named.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});

test("every page that the source names exists", () => {
  const sources = find(
    "{apps,bench,packages,scripts,test}/**/*.{ts,tsx,js}",
    "{Dockerfile,compose.yaml,package.json}",
    ".ci/*",
    ".github/workflows/*",
  );
  const named = sources.flatMap((source) =>
    [...read(source).matchAll(/(?<![\w/])(?:\.\.\/)*(docs\/[\w/-]+\.(?:md|json|png)(?:#[\w-]+)?)/g)].map(
      ([, link]) => [source, link as string] as const,
    ),
  );
  expect(named).toContainEqual(["Dockerfile", "docs/running/server.md"]);
  expect(named.filter(([, link]) => !leadsSomewhere("README.md", link))).toEqual([]);
});
