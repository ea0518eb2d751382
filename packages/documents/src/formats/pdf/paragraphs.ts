// Printed lines become paragraphs, and their fragments become runs.
import { parseTypedLabel } from "../../build/clause-labels.ts";
import type { Paragraph, Run } from "../../model/document.ts";
import { type Fragment, isLabel, isSpaced, type Line, leadOf, lineText } from "./fragments.ts";
import { type Matrix, median, moveRect, type Rect, toBox, union } from "./geometry.ts";
import { hasRightToLeft, inReadingOrder } from "./right-to-left.ts";

const MAX_HEADING_LENGTH = 100;
const ENDS_SENTENCE = /(?:[.:;!?。：；][)\]"”’]*|[;,] (?:and|or|and\/or)|[\]—–])$/;
/** A number after one of these is a reference that a line end has cut. */
const AWAITS_NUMBER =
  /\b(?:sections?|clauses?|articles?|paragraphs?|subsections?|schedules?|exhibits?|and|or|to|in|of|under|with|through)$/i;
const BULLET = /^[•●○◦▪■◆➢·☐☒☑✓✔✗]/;
const CONTENTS_LINE = /(?:\. ?){5,} ?(?:\d+|[ivx]+)$/;

/** What a paragraph needs to know of its page. */
export interface PageContext {
  number: number;
  /** From the upright page, in which layout works, to the page as it is displayed. */
  toDisplay: Matrix;
  /** The size of most of the document's text. */
  bodySize: number;
}

interface Measured extends Rect {
  line: Line;
  text: string;
  y: number;
  size: number;
  isBold: boolean;
}

/** Groups lines that follow one another in a column. `column` is where its lines could start and end. */
export function toParagraphs(lines: Line[], context: PageContext, column?: Rect): Paragraph[] {
  const measured = lines.map(measure);
  const bounds = column ?? union(measured);
  const drops = measured.slice(1).map(({ y, size }, index) => (y - (measured[index] as Measured).y) / size);
  const runningOn = drops.filter((drop, index) => drop > 0.8 && /^\p{Ll}/u.test(measured[index + 1]?.text ?? ""));
  const leading = Math.min(median(runningOn) || 1.25, 2.6);
  const groups: Measured[][] = [];
  for (const line of measured) {
    const group = groups.at(-1);
    if (group && !startsParagraph(line, group, bounds, leading)) group.push(line);
    else groups.push([line]);
  }
  return groups.map((group) => {
    const paragraph = linesAsParagraph(
      group.map(({ line }) => line),
      context,
    );
    if (CONTENTS_LINE.test(group.at(-1)?.text ?? "")) paragraph.inContents = true;
    else if (column) addLook(paragraph, group, column, context.bodySize);
    if (column && numberHangs(group[0] as Measured)) paragraph.numberHangs = true;
    return paragraph;
  });
}

/** These lines as one paragraph. With `role`, all of it is only layout. */
export function linesAsParagraph(lines: Line[], context: PageContext, role?: "layout"): Paragraph {
  const runs = lines.flatMap((line, index) => {
    const own = runsOf(line, context);
    if (index < lines.length - 1) addSpace(own, "\n");
    return own;
  });
  if (role) for (const run of runs) run.role = role;
  return { kind: "paragraph", runs, source: sourceOf(union(lines.flat()), context) };
}

function measure(line: Line): Measured {
  const { y, size } = leadOf(line);
  const { left, top, right, bottom } = union(line);
  return { left, top, right, bottom, line, text: lineText(line), y, size, isBold: line.every(({ bold }) => bold) };
}

/** A number such as 3 or 2.1 that stands apart is a clause's, where one that runs on into its words may be an amount. */
function numberHangs({ line: [first, second], text, size }: Measured): boolean {
  if (!first || !second || second.left - first.right < 0.7 * size || first.size < 0.9 * size) return false;
  return /^\d{1,2}(?:\.\d{1,2})*$/.test(first.text) && /^\d+ \p{Lu}|^\d+\.[\d.]+ \p{L}/u.test(text);
}

function startsParagraph(line: Measured, group: Measured[], column: Rect, leading: number): boolean {
  const before = group.at(-1) as Measured;
  const { text, size } = line;
  const drop = (line.y - before.y) / Math.max(size, before.size);
  if (drop < 0.5 || drop > 1.25 * leading + 0.05 || Math.abs(size - before.size) > 0.12 * size) return true;
  if (line.line[0]?.isLayout || before.line[0]?.isLayout) return true;
  if (BULLET.test(text) || CONTENTS_LINE.test(before.text)) return true;
  const firstWord = ((line.right - line.left) * text.search(/ |$/)) / text.length;
  const right = group.length > 1 ? Math.max(union(group).right, line.right) : column.right;
  const isShort = hasRightToLeft(before.text)
    ? before.left - column.left > 6 * size
    : right - before.right > firstWord + 2 * size;
  const hasEnded = ENDS_SENTENCE.test(before.text);
  const label = parseTypedLabel(text);
  const [first, second] = line.line;
  const hangs = first && second && second.left - first.right > 0.7 * size && isLabel(first.text);
  if (label || hangs) {
    if (hasEnded || before.isBold !== line.isBold) return true;
    if (AWAITS_NUMBER.test(before.text)) return line.left < before.left - size && group.length > 1;
    return isShort || Math.abs(line.left - before.left) > size || (hangs === true && line.line.length < 4);
  }
  if (/^\p{Ll}/u.test(text)) return false;
  const isIndented = line.left > before.left + size && group.length > 1;
  return isShort || (hasEnded && isIndented) || (before.isBold && !line.isBold && group.length === 1 && hasEnded);
}

/** A heading is short, and is larger than the body, or bold, or centred in capitals. */
function addLook(paragraph: Paragraph, group: Measured[], column: Rect, bodySize: number): void {
  const [{ size }] = group as [Measured];
  const isCentred = group.every(
    ({ left, right }) => left - column.left > 3 * size && Math.abs(left - column.left - (column.right - right)) < size,
  );
  if (isCentred) paragraph.align = "center";
  const text = group.map((line) => line.text).join(" ");
  if (group.length > 2 || text.length > MAX_HEADING_LENGTH || !/\p{L}{3}/u.test(text) || /[,;:_]$|: ./.test(text))
    return;
  if (/^\p{Ll}/u.test(text) || group.some(({ line }) => line.some(({ mark }) => mark))) return;
  const isBold = group.every(({ line }) => line.every(({ bold, text }) => bold || isLabel(text)));
  const isCapitals = text === text.toUpperCase() && text !== text.toLowerCase();
  if (size > 1.3 * bodySize) paragraph.headingLevel = 0;
  else if (size > 1.12 * bodySize || (isCentred && (isBold || isCapitals))) paragraph.headingLevel = 1;
  else if (isBold && size > 0.95 * bodySize && (!text.endsWith(".") || text.split(" ").length < 8)) {
    paragraph.headingLevel = 2;
  }
}

function sourceOf(rect: Rect, { number, toDisplay }: PageContext): Run["source"] {
  return { page: number, box: toBox(moveRect(toDisplay, rect)) };
}

function runsOf(line: Line, context: PageContext): Run[] {
  const lead = leadOf(line);
  const runs: Run[] = [];
  let open: Fragment[] = [];
  const number = line.find(({ lineNumber }) => lineNumber)?.lineNumber;
  if (number) runs.push({ text: `${number.text} `, role: "layout", source: sourceOf(number, context) });
  for (const { fragment, text, isAfterSpace } of piecesOf(line)) {
    const run = runOf(fragment, text, lead);
    const last = runs.at(-1);
    if (last && open.length > 0 && looksAlike(last, run)) {
      last.text += isAfterSpace ? ` ${text}` : text;
      open.push(fragment);
      last.source = sourceOf(union(open), context);
      continue;
    }
    if (isAfterSpace) addSpace(runs, " ");
    run.source = sourceOf(fragment, context);
    runs.push(run);
    open = [fragment];
  }
  // A space or a line end between two struck words is struck with them.
  for (const [index, run] of runs.entries()) {
    if (run.text === " " && runs[index - 1]?.marks?.[0] === runs[index + 1]?.marks?.[0])
      run.marks = runs[index - 1]?.marks;
  }
  return runs;
}

/** White space joins the run before it, unless that is marked or set apart in some way. */
function addSpace(runs: Run[], space: string): void {
  const last = runs.at(-1);
  if (last && !last.marks && last.field === undefined && !last.script && !last.underline) last.text += space;
  else runs.push({ text: space });
}

function piecesOf(line: Line): { fragment: Fragment; text: string; isAfterSpace: boolean }[] {
  const pieces = line.map((fragment, index) => {
    const isAfterSpace = index > 0 && isSpaced(line[index - 1] as Fragment, fragment);
    return { fragment, text: fragment.text, isAfterSpace };
  });
  if (!line.some(({ text, field }) => field === undefined && hasRightToLeft(text))) return pieces;
  // A field's value is already in the order of reading, so one character stands in for it.
  const printed = pieces.map(({ fragment, text, isAfterSpace }) => {
    return (isAfterSpace ? " " : "") + (fragment.field === undefined ? text : "\ufffc");
  });
  const owners = printed.flatMap((text, index) => Array<Fragment>(text.length).fill(line[index] as Fragment));
  const order = inReadingOrder(printed.join(""));
  return order.flatMap(({ character, at }, index) => {
    const fragment = owners[at] as Fragment;
    const text = fragment.field === undefined ? character : fragment.text;
    return character === " " ? [] : [{ fragment, text, isAfterSpace: order[index - 1]?.character === " " }];
  });
}

function runOf(fragment: Fragment, text: string, lead: Fragment): Run {
  const { bold, italic, underline, mark, field, isLayout, y, size } = fragment;
  const run: Run = { text };
  if (bold) run.bold = true;
  if (italic) run.italic = true;
  if (underline) run.underline = true;
  if (isLayout) run.role = "layout";
  if (mark) run.marks = [mark];
  if (field !== undefined) run.field = field;
  else if (size < 0.9 * lead.size && text.length < 12) {
    if (lead.y - y > 0.18 * lead.size) run.script = "super";
    else if (y - lead.y > 0.08 * lead.size && size < 0.8 * lead.size) run.script = "sub";
  }
  return run;
}

function looksAlike(a: Run, b: Run): boolean {
  const isSameFace = a.bold === b.bold && a.italic === b.italic && a.underline === b.underline;
  return isSameFace && a.script === b.script && a.marks?.[0] === b.marks?.[0] && (a.field ?? b.field) === undefined;
}
