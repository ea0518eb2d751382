import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import type { Draft } from "../../compare/redline-drafts.ts";
import { readDocument } from "../../read.ts";
import { markdownToDocx } from "../markdown/markdown-to-docx.ts";

export async function draftOf(bytes: Uint8Array): Promise<Draft> {
  return { name: "draft", bytes, document: await readDocument(bytes, { name: "draft" }) };
}

export function rewriteBody(docx: Uint8Array, rewrite: (xml: string) => string): Uint8Array {
  const parts = unzipSync(docx);
  const xml = strFromU8(parts["word/document.xml"] ?? new Uint8Array());
  return zipSync({ ...parts, "word/document.xml": strToU8(rewrite(xml)) });
}

/** A Word draft from Markdown, in which `«+words»` is a tracked insertion, `«-words»` a deletion and `«?words»` hidden. */
export function wordDraft(markdown: string): Promise<Draft> {
  let id = 0;
  const marked = (_: string, sign: string, words: string): string => {
    const [wrapper, text] = sign === "+" ? ["w:ins", "w:t"] : ["w:del", "w:delText"];
    const run =
      sign === "?"
        ? `<w:r><w:rPr><w:vanish/></w:rPr><w:t>${words}</w:t></w:r>`
        : `<${wrapper} w:id="${++id}" w:author="Seller's counsel"><w:r><${text} xml:space="preserve">${words}</${text}></w:r></${wrapper}>`;
    return `</w:t></w:r>${run}<w:r><w:t xml:space="preserve">`;
  };
  return draftOf(rewriteBody(markdownToDocx(markdown), (xml) => xml.replace(/«([-+?])(.*?)»/g, marked)));
}
