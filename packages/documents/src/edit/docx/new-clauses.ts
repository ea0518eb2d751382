import { labelShape, parseComputedLabel, parseTypedLabel, shapeAfter } from "../../build/clause-labels.ts";
import { liveText, type WordParagraph } from "../../formats/docx/paragraphs.ts";
import { liveLabel } from "./live-wording.ts";
import type { NewParagraph } from "./plan.ts";
import { runsLike } from "./run-formats.ts";

const BULLET = /^[•◦▪*-]\s+/;

interface Numbered {
  value: string;
  shape: string;
}

/** The number that a paragraph shows, computed or typed. */
function numberOf(paragraph: WordParagraph): Numbered | undefined {
  const { label } = paragraph;
  if (label?.format === "bullet") return { value: "", shape: "•" };
  const parsed = label ? parseComputedLabel(label.text) : parseTypedLabel(liveText(paragraph));
  return parsed && { value: parsed.value, shape: labelShape(parsed, label?.format) };
}

/** The number at the start of new text, read as following `earlier` (nearest first), and the text without it. */
function splitNumber(text: string, earlier: WordParagraph[]): { shape: string; rest: string } | undefined {
  const [nearest] = earlier;
  const known = nearest && liveLabel(nearest);
  if (nearest && known && `${text} `.startsWith(`${known} `)) {
    return { shape: numberOf(nearest)?.shape ?? "", rest: text.slice(known.length).trimStart() };
  }
  if (BULLET.test(text)) return { shape: "•", rest: text.replace(BULLET, "") };
  const typed = parseTypedLabel(text);
  const numbers = earlier.slice(0, 40).flatMap((paragraph) => numberOf(paragraph) ?? []);
  return typed && { shape: shapeAfter(typed, numbers), rest: text.slice(typed.length) };
}

/** New text for `paragraph` without the number that Word computes, or undefined if it asks for another kind of number. */
export function withoutOwnNumber(text: string, paragraph: WordParagraph): string | undefined {
  const number = liveLabel(paragraph) ? splitNumber(text, [paragraph]) : undefined;
  if (!number) return text;
  // The paragraph's own words may begin with something like a number.
  const typed = splitNumber(liveText(paragraph).trim(), [paragraph]);
  if (typed?.shape === number.shape && splitNumber(number.rest, [paragraph])?.shape !== typed.shape) return text;
  const letters = (shape = ""): string => shape.replace("i", "a").replace("I", "A");
  const isSingleLetter = /^\W?[a-z]\W/i.test(text);
  const own = numberOf(paragraph)?.shape;
  return number.shape === own || (isSingleLetter && letters(number.shape) === letters(own)) ? number.rest : undefined;
}

/**
 * A paragraph to stand beside `neighbour`. It takes the neighbour's style and numbering, unless its text begins with
 * another kind of number: after 4.2(c), "4.3 Notices" is modelled on 4.2.
 */
export function newClause(text: string, neighbour: WordParagraph, paragraphs: WordParagraph[]): NewParagraph {
  const peers = paragraphs.filter(
    ({ part, inTable, inContents }) => part === neighbour.part && inTable === neighbour.inTable && !inContents,
  );
  const at = peers.indexOf(neighbour);
  const earlier = [neighbour, ...peers.slice(0, Math.max(at, 0)).reverse()];
  const number = splitNumber(text, earlier);
  const sameKind =
    number && [...earlier, ...peers.slice(at + 1)].find((peer) => numberOf(peer)?.shape === number.shape);
  // What follows a heading is its text, not another heading.
  const follower = !number && neighbour.outlineLevel !== undefined && text.length > 100 ? peers[at + 1] : undefined;
  const model =
    sameKind ?? (follower && follower.outlineLevel === undefined && liveText(follower).trim() ? follower : neighbour);
  if (number && model === sameKind && model.label) return { model, runs: runsLike(model, number.rest) };
  return { model, runs: runsLike(model, number && sameKind ? spacedLike(model, text, number.rest) : text) };
}

/** Typed numbers are set off with the same tabs as the model's. */
function spacedLike(model: WordParagraph, text: string, rest: string): string {
  const modelText = liveText(model);
  const head = modelText.slice(0, parseTypedLabel(modelText)?.length ?? 0);
  const [, indent = "", gap = " "] = /^(\t*).*?(\t+)?$/s.exec(head) ?? [];
  return `${indent}${text.slice(0, text.length - rest.length).trim()}${rest && gap}${rest}`;
}
