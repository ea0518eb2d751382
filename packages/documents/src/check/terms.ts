// Defined terms that nothing uses, and capitalised terms that nothing defines. English only.
import type { Clause, Finding } from "./clauses.ts";

const QUOTED = /[“"‘]([\p{Lu}\d][^“”"’\n]{0,70}?)[,.]?[”"’](?!\p{L})/gu;
const DEFINES =
  /^(?:,? (?:or|and) [“"][^”"]+[”"])*,? (?:\([^)]*\) )?(?:shall |will )?(?:means?|ha(?:s|ve) the meanings?|refers? to|is defined)\b/;
const NAMES = /\([^()]*?(?:^|\(|\b(?:the|an?|this|these|each|collectively|together|as),? )$/;
const WORD = String.raw`\p{Lu}[\p{L}\d]*(?:-\p{L}+)*`;
/** A term is told from the start of a sentence, and from a name, by the article before it. */
const USED = new RegExp(
  String.raw`(?<=\b(?:[Tt]he|[Aa]ny|[Aa]ll|[Ee]ach|[Ss]uch|[Aa]n?|[Ii]ts|[Tt]heir|[Nn]o|other|applicable) )${WORD}(?: ${WORD})*`,
  "gu",
);
/** Words that make a capitalised phrase the name of a place, a body or a law. */
const PROPER =
  /\b(?:Act|Code|Rules?|Regulations?|Directive|Convention|Constitution|Laws?|Statutes?|Court|Courts|State|States|Commonwealth|County|City|District|Republic|Kingdom|Union|Area|Commission|Commissioner|Association|Department|Office|Agency|Bureau|Council|Parliament|Government|Federal|National|International|European|Bank|Exchange|Institute|University|Inc|LLC|Ltd|Corporation|Internet|English|American|United|Swiss|Secretary|Board|Chief|President|Section|Sections|Clause|Clauses|Article|Articles|Schedule|Schedules|Exhibit|Exhibits|Annex|Annexes|Appendix|Paragraph|Version|Part|Table|Module|Party|Parties|Agreement)\b/;
const DEFINED_ELSEWHERE =
  /\b(?:terms|words|Variables)\b[^.]{0,120}\b(?:ha(?:ve|s) the (?:same )?meanings?|are defined)\b[^.]{0,80}\b(?:in|on) (?:the|a) \p{Lu}/u;
/** What shows a capitalised phrase to be a name, or another document's term. */
const AFTER_NAME =
  /^ (?:of|for) (?:the )?\p{Lu}|^\.\p{L}|^ \d+\.\d|^ [Ll]aws?\b|^ \(?as (?:\w+ \w+ is )?defined\b|^ (?:corporation|company|limited|general partnership|non-?profit)\b/u;
const REST_OF_NAME = /^(?: (?:and|&|in|on|of|for))?(?: \p{Lu}\S*(?: (?:and|&|in|on|of|for|\(\p{Lu}+\)))?)+/u;
const FEWEST_DEFINITIONS = 3;

/** The same for a term's singular, plural and capitals. */
function keyOf(term: string): string {
  return term
    .toLowerCase()
    .replace(/\(s\)/g, "")
    .replace(/[-\s]+/g, " ")
    .replace(/(?:ies|y)\b/g, "i")
    .replace(/(?<=\p{L}{2})(?:es|s|e)\b/gu, "")
    .replace(/(?<=\p{L}{2})s\b/gu, "");
}

export function termFindings(clauses: Clause[]): Finding[] {
  const defined = new Map<string, { term: string; place: string }>();
  /** Anything that gives a capitalised phrase a meaning, however loosely: quotation marks, a heading or a row's label. */
  const introduced = new Set<string>();
  for (const { text, place, isLabel } of clauses) {
    for (const { 0: whole, 1: term = "", index } of text.matchAll(QUOTED)) {
      introduced.add(keyOf(term));
      const [before, after] = [text.slice(Math.max(0, index - 80), index), text.slice(index + whole.length)];
      const isDefinition = DEFINES.test(after) || (NAMES.test(before) && after.startsWith(")"));
      // Of two names for one thing, either may be the one that is used.
      const hasAlias = /^,? or [“"]/.test(after) || /[”"],? or $/.test(before);
      if (isDefinition && !hasAlias && !defined.has(keyOf(term))) defined.set(keyOf(term), { term, place });
    }
    const opening = /^(?:[([] ?[xX]? *[)\]] ?|\S*[\d)]\S* )?([^.:;]{2,60}?)(?:$|[.:]| (?:shall )?means\b)/.exec(
      text,
    )?.[1];
    for (const name of opening ? [opening, ...opening.split(/ (?:and|&) |, | ?\/ ?| \(/)] : [])
      introduced.add(keyOf(name));
    if (isLabel) introduced.add(keyOf(text));
  }
  return [
    ...unusedTerms(clauses, defined),
    ...(defined.size < FEWEST_DEFINITIONS ? [] : undefinedTerms(clauses, introduced)),
  ];
}

function unusedTerms(clauses: Clause[], defined: Map<string, { term: string; place: string }>): Finding[] {
  // Words in quotation marks define a term or mention it, and are no use of it.
  const text = clauses.map((clause) => clause.text.replace(QUOTED, " ")).join("\n");
  return [...defined.values()].flatMap(({ term, place }): Finding | [] => {
    const stems = term
      .replace(/\(s\)/g, "")
      .split(/[-\s]+/)
      .map((word) => word.replace(/(?<=\p{L}{2})(?:ies|y|es|s|e)$/u, "").replace(/[^\p{L}\d]/gu, "."));
    const forms = [stems, stems.map((stem) => stem.toUpperCase())].map((words) => words.join(String.raw`\w{0,4}[-\s]`));
    const isOnlyOpeningCapital = /^\p{Lu}\p{Ll}+[- ]\p{Ll}[^\p{Lu}]*$/u.test(term);
    if (new RegExp(forms.join("|"), isOnlyOpeningCapital ? "i" : "").test(text)) return [];
    return { kind: "unused_term", place, text: term, problem: "It is defined, but never used." };
  });
}

function undefinedTerms(clauses: Clause[], introduced: Set<string>): Finding[] {
  const isKnown = (words: string[]): boolean =>
    words.length === 0 ||
    words.some((_, at) => introduced.has(keyOf(words.slice(0, at + 1).join(" "))) && isKnown(words.slice(at + 1)));
  const starts = [...introduced];
  const found = new Map<string, Finding>();
  const problem = clauses.some(({ text }) => DEFINED_ELSEWHERE.test(text))
    ? "This document does not define it. It takes some definitions from another document, so look there."
    : "It is written as a defined term, but this document does not define it.";
  for (const { text, place } of clauses) {
    // What stands in square brackets is a drafting note or a blank.
    const wording = text.replace(/\[[^\]]*\]/g, " ");
    for (const { 0: term, index } of wording.matchAll(USED)) {
      const key = keyOf(term);
      if (introduced.has(key) || found.has(key)) continue;
      const [words, rest] = [term.split(/ |-by-/), wording.slice(index + term.length)];
      const isName = AFTER_NAME.test(rest) || /\b(?:Act|Code|Convention)\b/.test(REST_OF_NAME.exec(rest)?.[0] ?? "");
      const isPart = starts.some(
        (other) =>
          (other.startsWith(`${key} `) && keyOf(wording.slice(index, index + 80)).startsWith(other)) ||
          (words.length > 2 && other.endsWith(` ${key}`)),
      );
      if (term === term.toUpperCase() || words.length > 6 || PROPER.test(term) || isName || isPart || isKnown(words))
        continue;
      found.set(key, {
        kind: "undefined_term",
        place,
        text: term,
        problem,
      });
    }
  }
  return [...found.values()];
}
