import { expect, test } from "vitest";
import { errorsInBytes } from "../../../../../../test/support/open-xml.ts";
import { corpusFiles } from "../../../formats/docx/test-support/corpus.ts";
import { libreOfficeLines, pandoc } from "../../../write/test-support/judges.ts";
import { prepareDocx, redactDocx } from "../../index.ts";

test.for(["contracts", "formats"])(
  "copies of the corpus's %s keep their words, lose what is redacted, and have no new schema error",
  { timeout: 900_000 },
  async (kind, context) => {
    for (const { name, bytes } of corpusFiles(context, kind)) {
      // Pandoc cannot open Strict Open XML, so LibreOffice reads that file.
      const read = (file, ...options) =>
        name.includes("strict") ? libreOfficeLines(context, file).join("\n") : pandoc(context, file, ...options);
      const wordsOf = (file) => read(file, "--to=plain").match(/\p{L}+/gu) ?? [];
      const known = new Set(errorsInBytes(context, name, bytes));
      const newErrors = (copy) => errorsInBytes(context, name, copy).filter((error) => !known.has(error));
      const marked = prepareDocx(bytes, { name, changes: "keep", keepComments: ["all"] });
      const clean = prepareDocx(bytes, { name, changes: "accept" });
      expect.soft([newErrors(marked.bytes), newErrors(clean.bytes)], name).toEqual([[], []]);

      // Pandoc also prints hidden text and the descriptions of pictures.
      const words = wordsOf(marked.bytes);
      const gone = new Set(marked.removed.flatMap(({ text }) => text.match(/\p{L}+/gu) ?? []));
      const kept = (some) => some.filter((word) => !gone.has(word)).join(" ");
      expect.soft(kept(words), name).toBe(kept(wordsOf(bytes)));

      const secret = words.toSorted((a, b) => b.length - a.length)[0];
      if (!secret) continue;
      const copy = (await redactDocx(bytes, [secret], { name })).bytes;
      // One file's longest word is also pandoc's own label for a tracked deletion.
      const all = read(copy, "--track-changes=all", "--to=native").replaceAll('[ "deletion" ]', "");
      expect.soft(all, name).not.toContain(secret);
      expect.soft(newErrors(copy), name).toEqual([]);
    }
  },
);
