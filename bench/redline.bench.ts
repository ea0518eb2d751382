// One tracked edit of the largest corpus contract, against reading the same contract.
// Both start from the file's bytes in memory. The edit changes one word in the longest paragraph and includes
// finding it, packing the new file and reading that back for the self-check. "Largest" is taken both ways:
// by the size of the file and by the length of its text.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { answerChanges, editDocx } from "../packages/documents/src/edit/index.ts";
import {
  paragraph,
  tracked,
  wordFile,
  run as words,
} from "../packages/documents/src/formats/docx/test-support/word-file.ts";
import { extractDocument } from "../packages/documents/src/index.ts";
import { type Figure, paired } from "./measure.ts";

const WARM_UP = 20;
const RUNS = 60;

export default async function* redline(): AsyncIterable<Figure> {
  if (!process.env.JUNIOR_TEST_DATA) {
    console.log("  skipped: JUNIOR_TEST_DATA does not name the corpus");
    return;
  }
  const folder = join(process.env.JUNIOR_TEST_DATA, "corpus", "contracts");
  const contracts = await Promise.all(
    readdirSync(folder)
      .filter((name) => name.endsWith(".docx"))
      .map(async (name) => {
        const bytes = readFileSync(join(folder, name));
        const read = async (): Promise<string> => (await extractDocument(bytes, { name })).text;
        return { name, bytes, read, text: await read() };
      }),
  );
  const largest = new Set([
    contracts.reduce((a, b) => (b.bytes.length > a.bytes.length ? b : a)),
    contracts.reduce((a, b) => (b.text.length > a.text.length ? b : a)),
  ]);
  for (const { name, bytes, read, text } of largest) {
    const oldText = text.split("\n").reduce((a, b) => (b.length > a.length ? b : a));
    const edits = [{ oldText, newText: oldText.replace(" the ", " any ") }];
    const edit = (): unknown => editDocx(bytes, edits, { name, author: "Buyer's counsel", date: new Date(0) });
    for (let run = 0; run < WARM_UP; run++) edit();
    yield { name: `one tracked edit of ${name}, against reading it`, atMost: 3, ...(await paired(RUNS, edit, read)) };
    const added = [{ oldText, newText: `${oldText}\nThe Buyer may audit.` }];
    const add = (): unknown => editDocx(bytes, added, { name, author: "Buyer's counsel", date: new Date(0) });
    yield { name: "adding a clause, with the checks that follow it", ...(await paired(RUNS, add, read)) };
  }
  yield await acceptMany();
}

/** A thousand clauses, each with one replacement. The answer includes listing the changes and the self-check. */
async function acceptMany(): Promise<Figure> {
  const clause = (number: number): string =>
    paragraph(
      words(`${number}. The Supplier shall deliver the Goods to the place that the Buyer names within `) +
        tracked("del", "Seller", "thirty") +
        tracked("ins", "Seller", "sixty") +
        words(" days of each order, and shall bear the risk of loss until they are unloaded there."),
    );
  const bytes = wordFile(Array.from({ length: 1000 }, (_, index) => clause(index + 1)).join(""));
  const options = { name: "Contract.docx", author: "Buyer's counsel", date: new Date(0) };
  const accept = (): unknown => answerChanges(bytes, { accept: ["all"] }, options);
  for (let run = 0; run < WARM_UP; run++) accept();
  const figures = await paired(RUNS, accept, () => extractDocument(bytes, options));
  return { name: "accepting 1,000 changes, against reading the file", atMost: 3, ...figures };
}
