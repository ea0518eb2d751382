// The slips that creep into a contract as it is drafted and negotiated. Only its live wording is read.
import type { Document } from "../model/document.ts";
import { type Clause, clausesOf, type Finding } from "./clauses.ts";
import { brokenReferences } from "./references.ts";
import { termFindings } from "./terms.ts";

const BLANK =
  /\[[^[\]]*(?:\[[^[\]]*\][^[\]]*)*\]|\{+[^{}]{1,80}\}+|<<[^<>]{1,80}>>|«[\w ]{1,40}»|_{3,}|\bTB[DC]\b|\bX{3,}\b(?<!XXX)|[●•](?<=[$£€] ?.)/g;
/** Brackets that a finished contract has too: redactions, tick boxes and signposts. */
const FINISHED =
  /^\[\s*(?:[*\s]+|[xX✓✔☒☐]|\d{1,4}|sic|seal|logo|redacted|reserved|(?:intentionally |deliberately )?(?:omitted|deleted|not used|left blank)|(?:the )?(?:signatures?|remainder|rest of|end of)\b.*)\.?\s*\]$/i;
const NOTE = /^\[\s*(?:drafting note|note to draft|NTD|usage notes?|note)\b/i;
const SIGNATURE_LINE =
  /^\W*(?:By|Its|Name|Print(?:ed)? Name|Title|Date|Sign(?:ed|ature)|Address|Email|Witness)\b|^[\W_]*$/i;

export function checkDocument(document: Document): Finding[] {
  const clauses = clausesOf(document);
  return [...brokenReferences(clauses), ...termFindings(clauses), ...clauses.flatMap(blanksIn)];
}

function blanksIn({ text, line, place, paragraph }: Clause): Finding[] {
  const prompts = (paragraph.controls ?? []).flatMap(({ isEmpty, value }) => (isEmpty ? value : []));
  const typed = [...text.matchAll(BLANK)].flatMap(({ 0: found, index }) => {
    const isTickBox = index === 0 && /^\[\s*\]$/.test(found);
    const isSigned = found.startsWith("_") && (SIGNATURE_LINE.test(text) || SIGNATURE_LINE.test(line));
    const isFinished = FINISHED.test(found) && /\S/.test(found.slice(1, -1));
    return isTickBox || isSigned || isFinished || prompts.some((prompt) => prompt.includes(found)) ? [] : found;
  });
  return [...prompts, ...typed].map((found) => ({
    kind: NOTE.test(found) ? "drafting_note" : "blank",
    place,
    text: found.length > 100 ? `${found.slice(0, 99).toWellFormed()}…` : found,
    problem: NOTE.test(found)
      ? "It is a note to the drafter, and still in the text."
      : "It has not been filled in or settled.",
  }));
}

export function describeFinding({ place, text, problem }: Finding): string {
  return `${place && `${place}: `}“${text}”. ${problem}`;
}

/** The findings of `after` that `before` did not have, each as a sentence. Places are ignored, since clauses renumber. */
export function newFindings(before: Document, after: Document): string[] {
  const keyOf = ({ kind, text }: Finding): string => `${kind} ${text}`;
  const known = new Map<string, number>();
  for (const finding of checkDocument(before)) known.set(keyOf(finding), (known.get(keyOf(finding)) ?? 0) + 1);
  return checkDocument(after).flatMap((finding) => {
    const left = known.get(keyOf(finding)) ?? 0;
    known.set(keyOf(finding), left - 1);
    return left > 0 ? [] : describeFinding(finding);
  });
}
