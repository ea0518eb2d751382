import { LEVEL_COUNT, type List, type ListCounter } from "../../build/list-counter.ts";
import { characterAt, symbolText } from "../../build/symbols.ts";
import type { XmlElement } from "../../containers/xml.ts";
import type { Run } from "../../model/document.ts";
import type { Numbering } from "./numbering.ts";
import { integerOf, switchOf } from "./properties.ts";

/** The user types in the result of these, or it is whole paragraphs: they are not one computed value. */
const OPEN_FIELDS = new Set(["HYPERLINK", "FORMTEXT", "TOC"]);

function builtInList(family: string, levels: [format: string, pattern: string][]): List {
  const plain = { start: 1, isLegal: false, style: undefined, font: undefined, hidden: false, overridesStart: false };
  return {
    family,
    levels: levels.map(([format, pattern], index) => ({ ...plain, format, pattern, restartAfter: index })),
  };
}

function outline(family: string, samples: string): List {
  const formats: Record<string, string> = { a: "lowerLetter", A: "upperLetter", i: "lowerRoman", I: "upperRoman" };
  return builtInList(
    family,
    samples
      .split(" ")
      .map((sample, index) => [formats[sample.replace(/\W/g, "")] ?? "decimal", sample.replace(/\w/, `%${index + 1}`)]),
  );
}

const NUMBER_DEFAULT = outline("NumberDefault", "1) a) i) (1) (a) (i) 1. a. i.");
const OUTLINE_DEFAULT = outline("OutlineDefault", "I. A. 1. a) (1) (a) (i) (a) (i)");
const LEGAL_DEFAULT = builtInList(
  "LegalDefault",
  Array.from({ length: LEVEL_COUNT }, (_, level) => ["decimal", "%1.%2.%3.%4.%5.%6.%7.%8.%9.".slice(0, 3 * level + 3)]),
);
const AUTOMATIC = new Map([
  ["AUTONUM", outline("AUTONUM", "1. 1. 1. 1. 1. 1. 1. 1. 1.")],
  ["AUTONUMLGL", LEGAL_DEFAULT],
  ["AUTONUMOUT", OUTLINE_DEFAULT],
]);

export interface FieldContext {
  numbering: Numbering;
  counter: ListCounter;
  outlineLevel: number | undefined;
  /** The `w:ffData` of a form field. */
  form: XmlElement | undefined;
}

export function fieldType(code: string): string {
  return (/^\s*(\S+)/.exec(code)?.[1] ?? "").toUpperCase();
}

/** Where a cross-reference points, and whether it shows that paragraph's number. Undefined for any other field. */
export function referenceOf(code: string): Run["reference"] {
  const bookmark = /^\s*REF\s+"?([^\s"\\]+)/i.exec(code)?.[1];
  return bookmark ? { bookmark, showsNumber: /\\[rnw]\b/i.test(code) && !/\\p\b/i.test(code) } : undefined;
}

export function isOneValue(code: string): boolean {
  return !OPEN_FIELDS.has(fieldType(code));
}

/** What Word shows for the fields whose result it does not store (ECMA-376, 17.16.5). */
export function computedResult(code: string, { numbering, counter, outlineLevel, form }: FieldContext): string {
  const type = fieldType(code);
  const [, argument = "", ...rest] = code.match(/"[^"]*"|\S+/g)?.map((word) => word.replaceAll('"', "")) ?? [];
  const option = (letter: string): string | undefined => {
    const match = new RegExp(`\\\\${letter}\\s*(?:"([^"]*)"|(\\S+))`, "i").exec(code);
    return match?.[1] ?? match?.[2];
  };
  const whole = (letter: string): number | undefined => Number.parseInt(option(letter) ?? "", 10) || undefined;
  switch (type) {
    case "FORMCHECKBOX": {
      const box = form?.child("w:checkBox");
      return (switchOf(box, "w:checked") ?? switchOf(box, "w:default")) ? "☒" : "☐";
    }
    case "FORMDROPDOWN": {
      const list = form?.child("w:ddList");
      const chosen = integerOf(list, "w:result") ?? integerOf(list, "w:default") ?? 0;
      return list?.elements("w:listEntry")[chosen]?.attribute("w:val") ?? "";
    }
    case "SYMBOL":
      return symbolText(characterAt(Math.trunc(Number(argument))), option("f"));
    case "MACROBUTTON":
    case "GOTOBUTTON":
      return rest.join(" ");
    case "LISTNUM": {
      const named =
        numbering.named(argument) ??
        [NUMBER_DEFAULT, OUTLINE_DEFAULT, LEGAL_DEFAULT].find((list) => list.family === argument);
      const { latest } = counter;
      const list = named ?? latest?.list ?? NUMBER_DEFAULT;
      const level = whole("l") ?? (latest?.list === list ? latest.level + 2 : 1);
      const label = counter.next(list, level - 1, whole("s"));
      // The next field in this paragraph is a sibling of this one, not a child.
      counter.latest = latest;
      return label?.text ?? "";
    }
    default: {
      const list = AUTOMATIC.get(type);
      const text = (list && counter.next(list, outlineLevel ?? 0)?.text) ?? "";
      return /\\e\b/i.test(code) ? text.replace(/\.$/, "") : text;
    }
  }
}
