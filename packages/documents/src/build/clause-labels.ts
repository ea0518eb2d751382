/** A clause's number taken apart. */
export interface ClauseLabel {
  /** Such as `Article` or `Schedule`; empty for a bare number. */
  keyword: string;
  /** Without brackets or a final stop: `11.1`, `a`, `IV`. */
  value: string;
  /** The punctuation around the value: `()`, `)`, `.` or none. */
  frame: string;
}

const DIVISIONS = "article|section|clause|part|chapter|paragraph|artikel|artículo|articolo|§|סעיף|المادة|مادة|البند";
const ATTACHMENTS = "schedule|exhibit|annex|annexure|appendix|attachment|addendum|anlage|annexe|anexo";
const ATTACHMENT = new RegExp(`^(?:${ATTACHMENTS})$`, "i");
const KEYWORD = new RegExp(`^(?:${DIVISIONS}|${ATTACHMENTS})$`, "i");
const NUMBER = String.raw`\d{1,3}[A-Z]?(?:\.\d{1,3}[A-Z]?)*`;
const LETTERS = "[ivxl]{1,7}|[IVXL]{1,7}|[a-z]{1,2}|[A-Z]{1,2}|[א-ת]{1,2}|[أ-ي]";
const TYPED = new RegExp(
  String.raw`^\s*(?:(\p{L}+|§)[ \u00a0]*(?<=[\s§]))??(\()?(${NUMBER}|${LETTERS})([.):]?)(?=\s|$|(?<=[.)])[\p{Lu}(“"]\p{Ll})(\s*)`,
  "u",
);
const OPENS_SENTENCE = /^[\p{Lu}\p{Lo}“"‘'[(–—-]/u;

export function isAttachment({ keyword }: ClauseLabel): boolean {
  return ATTACHMENT.test(keyword);
}

/** Takes apart a number that Word computed, which may be anything. */
export function parseComputedLabel(text: string): ClauseLabel {
  const [, keyword = "", rest = text] = /^(\p{L}{3,}|§)\.?\s*(?<=[\s§])(\S.*)$/u.exec(text) ?? [];
  const [, open = "", value = rest, close = ""] = /^([([]?)([^()]+?)\s?([.):\]–—-]*)$/.exec(rest) ?? [];
  return { keyword: titleCase(keyword), value, frame: open + close };
}

/** The number typed at the start of a paragraph, and how many characters it takes. "30 days" and "A party" are none. */
export function parseTypedLabel(text: string): (ClauseLabel & { length: number }) | undefined {
  const match = TYPED.exec(withPlainDigits(text.slice(0, 80)));
  if (!match) return undefined;
  const [{ length }, keyword = "", open = "", value = "", close = "", gap = ""] = match;
  const rest = text.slice(length);
  const label = { keyword: titleCase(keyword), value, frame: open + close, length };
  if (/^([a-z])(?!\1)[a-z]$/i.test(value) && !/^[ivxl]+$/i.test(value)) return undefined;
  if (keyword) {
    const isHeading = !rest || OPENS_SENTENCE.test(rest);
    return KEYWORD.test(keyword) && !/^[a-z]/.test(keyword + value) && isHeading ? label : undefined;
  }
  if (close === ")") return label;
  if (open || close === ":") return undefined;
  if (!/^\d/.test(value)) return close && rest ? label : undefined;
  if (gap.includes("\t")) return label;
  if (close) return label;
  if (value.includes(".")) return !rest || /\..+\./.test(value) || OPENS_SENTENCE.test(rest) ? label : undefined;
  return /^\p{Lu}[\p{Lu}\s,;&-]{3,}\.?$/u.test(rest) ? label : undefined;
}

/** What labels of one level have in common, such as `(a)` or `1.1`. `format` is Word's, where it is known. */
export function labelShape({ keyword, value, frame }: ClauseLabel, format?: string): string {
  if (keyword) return keyword;
  if (/^\d/.test(value)) return value.replace(/\d+[A-Z]?/g, "1") + (frame.includes(")") ? frame : "");
  const isRoman = format ? format.endsWith("Roman") : /^(?:i|[ivxl]{2,})$/i.test(value);
  const sample = isRoman ? "i" : "a";
  return (value === value.toLowerCase() ? sample : sample.toUpperCase()) + frame;
}

/** The shape of a typed label. Whether (i) or (v) is a letter depends on the labels before it, nearest first. */
export function shapeAfter(label: ClauseLabel, earlier: { value: string; shape: string }[]): string {
  if (!/^[ivxl]$/i.test(label.value)) return labelShape(label);
  const asLetter = labelShape(label, "letter");
  const previous = String.fromCharCode(label.value.charCodeAt(0) - 1);
  const sibling = earlier.find(({ shape }) => shape === asLetter);
  return sibling?.value === previous ? asLetter : labelShape(label, "Roman");
}

/** Arabic, Persian and full-width figures as ours. One character stands for one. */
function withPlainDigits(text: string): string {
  return text.replace(/[٠-٩۰-۹０-９]/g, (digit) => String(digit.charCodeAt(0) % 16));
}

function titleCase(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1).toLowerCase();
}
