import * as fc from "fast-check";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { diffWords, lineChanges, type Piece } from "../text/word-diff.ts";
import { editTextFile, writeTextFile } from "./text-file.ts";

function edited(text: string, ...edits: [string, string][]): string {
  const { bytes } = editTextFile(
    Buffer.from(text),
    edits.map(([oldText, newText]) => ({ oldText, newText })),
    "a.txt",
  );
  return Buffer.from(bytes).toString();
}

const without = (pieces: Piece[], kind: Piece["kind"]): string =>
  pieces.map((piece) => (piece.kind === kind ? "" : piece.text)).join("");

test("every byte outside an edit stays, in each encoding and with mixed line ends", async () => {
  const filler = fc.string({ unit: fc.constantFrom("a", " ", "é", "€", "“", "'", "\t", "\n", "\r\n", "\r", "\u00a0") });
  const format = fc.constantFrom(
    ["utf8", ""],
    ["utf8", "\ufeff"],
    ["utf16le", "\ufeff"],
    ["utf16be", "\ufeff"],
    ["win1252", ""],
  );
  await fc.assert(
    fc.property(filler, filler, format, (head, tail, [encoding, bom]) => {
      const file = (words: string): Buffer => iconv.encode(`${bom}§ ${head}${words}${tail}`, encoding);
      const { bytes } = editTextFile(
        file("pay 30\r\ndays\nnet"),
        [{ oldText: "pay 30\ndays\nnet", newText: "pay £60\ndays\nnet" }],
        "a.txt",
      );
      expect(Buffer.from(bytes)).toEqual(file("pay £60\r\ndays\nnet"));
    }),
    { seed: 4, numRuns: 300 },
  );
});

test("a new line ends as the line that it is put in does", () => {
  expect(edited("one\ntwo\r\nthree", ["one", "one\n1a"], ["two", "two\n2a"])).toBe("one\n1a\ntwo\r\n2a\r\nthree");
});

test("straight quotes match curly ones, which stay curly, as do the new ones", () => {
  expect(edited("the “Buyer’s” fee", [`the "Buyer's" fee`, `the "Buyer's" or "Seller's" fee`])).toBe(
    "the “Buyer’s” or “Seller’s” fee",
  );
  expect(edited('{"a": "it’s"}', [`"a": "it's"`, `"a": "it's", "b": "c"`])).toBe('{"a": "it’s", "b": "c"}');
  expect(edited("the “Buyer”", ["“Buyer”", '"Buyer"'])).toBe('the "Buyer"');
});

test("a new quotation that opens another gets two opening quotes", () => {
  expect(edited("the “Buyer” pays", ['the "Buyer" pays', `the "Buyer" pays "'net' fees"`])).toBe(
    "the “Buyer” pays “‘net’ fees”",
  );
});

test("each edit is matched against the file as it was, and is taken literally", () => {
  expect(edited("Buyer pays Seller (a+).", ["Seller", "Buyer"], ["Buyer", "Seller"], ["(a+)", "$& $1"])).toBe(
    "Seller pays Buyer $& $1.",
  );
});

test("an edit that matches nowhere, twice or across another is refused", () => {
  expect(() => edited("a b", ["c", "d"])).toThrow(expect.objectContaining({ code: "edit_not_found" }));
  expect(() => edited("aaa", ["aa", "b"])).toThrow(expect.objectContaining({ code: "edit_ambiguous" }));
  expect(() => edited("a b c", ["a b", "x"], ["b c", "y"])).toThrow(/Edits 1 and 2 overlap/);
});

test("a character that the encoding cannot hold is a clear error", () => {
  const latin = iconv.encode("café fee", "win1252");
  expect(() => editTextFile(latin, [{ oldText: "fee", newText: "złoty" }], "a.txt")).toThrow(/Windows-1252.*"ł"/);
  expect(() => edited("a", ["a", "\ud83d"])).toThrow(/half of a character/);
});

test("a file that would not survive decoding is not edited", () => {
  const cutShort = Buffer.concat([iconv.encode("\ufefffee", "utf16le"), Buffer.of(0x41)]);
  expect(() => editTextFile(cutShort, [{ oldText: "fee", newText: "rent" }], "a.txt")).toThrow(/not validly encoded/);
});

test("replacing a file's text keeps its encoding and line ends", () => {
  const { bytes } = writeTextFile("one\ntwo\n", "a.txt", iconv.encode("\ufeffold\r\n", "utf16be"));
  expect(Buffer.from(bytes)).toEqual(iconv.encode("\ufeffone\r\ntwo\r\n", "utf16be"));
});

test("a new file is plain UTF-8, marked as such only where Excel would garble it", () => {
  const written = (content: string, name: string): string => Buffer.from(writeTextFile(content, name).bytes).toString();
  expect([written("§", "a.txt"), written("a", "a.csv"), written("§", "a.csv")]).toEqual(["§", "a", "\ufeff§"]);
});

test("a word diff holds both texts whole", async () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "fee", " ", " ", "1,000", ".", "\n", "\r\n", "😀", "約"),
    maxLength: 30,
  });
  await fc.assert(
    fc.property(text, text, (before, after) => {
      const pieces = diffWords(before, after);
      expect([without(pieces, "inserted"), without(pieces, "deleted")]).toEqual([before, after]);
    }),
    { seed: 4, numRuns: 1000 },
  );
});

test("an approval shortens unchanged words only, and shows all of a complete rewrite", () => {
  const long = "word ".repeat(500);
  const [change] = lineChanges(`${long}old ${long}`, `${long}${"new ".repeat(500)}${long}`);
  expect(change?.pieces.map(({ kind, text }) => [kind, text.length > 1000])).toEqual([
    ["same", false],
    ["deleted", false],
    ["inserted", true],
    ["same", false],
  ]);

  const lines = Array.from({ length: 3000 }, (_, n) => `${n}\n`);
  const reversed = lines.toReversed().join("");
  expect(
    without(
      lineChanges(lines.join(""), reversed).flatMap(({ pieces }) => pieces),
      "deleted",
    ),
  ).toBe(reversed);
});

test("a change to every place reaches those with straight quotes and those with curly ones", () => {
  const edits = [{ oldText: "Buyer's", newText: "Client's", all: true }];
  const { bytes } = editTextFile(Buffer.from("Buyer's fee, Buyer’s risk"), edits, "a.txt");
  expect(Buffer.from(bytes).toString()).toBe("Client's fee, Client’s risk");
});
