import { readFileSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { describe, expect, test } from "vitest";
import { findTestData, needTestData } from "../../../test/support/environment.ts";
import { extractDocument } from "./index.ts";
import { pdfOf } from "./test-support/pdf-sample.ts";
import { extract, refusalOf } from "./test-support/samples.ts";

interface Expectation {
  file: string;
  mustContain?: string[];
  mustNotContain?: string[];
  refusal?: "password";
}

const collapsed = (text: string): string => text.replace(/\s+/g, " ");

describe("the public corpus", () => {
  const listing = findTestData("corpus", "expected.json");
  const expectations: Expectation[] = listing ? JSON.parse(readFileSync(listing, "utf8")) : [];

  test("lists what a correct reader finds", (context) => {
    needTestData(context, "corpus", "expected.json");
    expect(expectations.length).toBeGreaterThan(0);
  });

  for (const { file, mustContain = [], mustNotContain = [], refusal } of expectations) {
    test(`${file} ${refusal ? "is refused as locked" : "reads as expected"}`, async (context) => {
      const bytes = readFileSync(needTestData(context, "corpus", file));
      if (refusal) return expect((await refusalOf(bytes)).code).toBe("password_protected");
      const text = collapsed((await extract(bytes)).text);
      expect(mustContain.filter((words) => !text.includes(collapsed(words)))).toEqual([]);
      expect(mustNotContain.filter((words) => text.includes(collapsed(words)))).toEqual([]);
    });
  }
});

test("the reported misreadings of .doc, Excel and HTML files read rightly", async (context) => {
  const faults = JSON.parse(readFileSync(needTestData(context, "faults", "expected.json"), "utf8"));
  const own = faults.filter(({ file, group }) => group === "misread" && !/\.(?:pdf|docx)$/.test(file));
  expect(own.length).toBeGreaterThan(0);
  for (const { file, mustContain, mustNotContain } of own) {
    const text = collapsed((await extract(readFileSync(needTestData(context, "faults", file)))).text);
    for (const words of mustContain) expect(text, file).toContain(words);
    for (const words of mustNotContain) expect(text, file).not.toContain(words);
  }
});

test("the format comes from the content, whatever the name says", async () => {
  const formatOf = async (content: Uint8Array, name: string): Promise<string> =>
    (await extractDocument(content, { name })).format;
  expect(await formatOf(Buffer.from("{\\rtf1 Terms}"), "Terms.DOC")).toBe("rtf");
  expect(await formatOf(Buffer.concat([Buffer.from("HTTP/1.1 200 OK\n\n"), pdfOf({ content: "" })]), "a.txt")).toBe(
    "pdf",
  );
  expect(await formatOf(Buffer.from("A PDF starts with %PDF-1.7"), "Terms.pdf")).toBe("text");
});

test("a scan is read in a worker thread, which prints nothing and then ends by itself", async () => {
  const source = `
    const { parentPort, workerData } = require("node:worker_threads");
    import(workerData.entry)
      .then(({ extractDocument }) => extractDocument(workerData.bytes, { name: "Scan" }))
      .then(({ text }) => parentPort.postMessage(text));`;
  const bytes = pdfOf({ content: "", scan: { words: "The Seller delivers the goods." } });
  const workerData = { entry: new URL("index.ts", import.meta.url).href, bytes };
  const worker = new Worker(source, {
    eval: true,
    workerData,
    stdout: true,
    stderr: true,
    execArgv: ["--no-warnings"],
  });
  const texts: string[] = [];
  worker.on("message", (text) => texts.push(text));
  const exited = new Promise((resolve) => worker.on("exit", resolve));
  const printed = await Promise.all([worker.stdout.toArray(), worker.stderr.toArray()]);
  expect(await exited).toBe(0);
  expect(printed.join("")).toBe("");
  expect(texts).toEqual(["[page 1, read by OCR]\nThe Seller delivers the goods.\n"]);
});
