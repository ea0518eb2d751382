import { DocumentBuilder } from "../../build/document-builder.ts";
import type { CellShape } from "../../build/grid.ts";
import { type List, TrackedListCounter } from "../../build/list-counter.ts";
import { type Look, type Story, trackedChange } from "../../build/story.ts";
import { packedDay, runsOfInstruction, scriptOfPosition } from "../../build/word-97.ts";
import type { Document, ListLabel, Mark, Paragraph, Run } from "../../model/document.ts";
import { HIDDEN, STRUCK } from "../../model/query.ts";
import type { ReadContext } from "../reader.ts";
import { Characters, type Decoding } from "./characters.ts";
import {
  type ControlWord,
  controlValue,
  destination,
  type Group,
  hasControl,
  isControl,
  parseGroups,
  subgroups,
} from "./groups.ts";
import { readLists } from "./lists.ts";

/** Groups that hold no wording, although they lack the `\*` that would say so. */
const SKIPPED =
  /^(?:(?:font|color|file|rev)tbl|stylesheet|info|list(?:override)?table|nonshppict|sp|shprslt|nonesttables|pn|xe|tc|a?ftn(?:sepc?|cn)|m\w+Pr|mmathPict)$/;
/** Groups with `\*` that do hold wording. */
const ENTERED = /^(?:shpinst|do|ud|moMath(?:Para)?)$/;
const MARGIN = /^(header|footer)([lrf]?)$/;
const PAGE_KINDS: Record<string, string> = { f: "first-page ", l: "even-page " };

const SWITCHES = new Map<string, "bold" | "italic" | "hidden" | "struck" | "inserted" | "deleted">([
  ["b", "bold"],
  ["i", "italic"],
  ["v", "hidden"],
  ["strike", "struck"],
  ["striked", "struck"],
  ["revised", "inserted"],
  ["mvt", "inserted"],
  ["deleted", "deleted"],
  ["mvf", "deleted"],
]);

interface CharacterState extends Pick<Run, "bold" | "italic" | "underline" | "script"> {
  hidden?: boolean;
  struck?: boolean;
  inserted?: boolean;
  deleted?: boolean;
  inserter?: number;
  deleter?: number;
}

interface ParagraphState extends Pick<Paragraph, "headingLevel" | "align" | "pageBreak"> {
  depth?: number;
  list?: number;
  level?: number;
}

/** The cells of a row are described before or after their text, and the description holds until the next. */
interface RowDefinition {
  cells: CellShape[];
  left: number;
  joins?: CellShape["joins"];
}

/** What a group inherits, and what its closing brace restores. */
interface State extends Decoding {
  story: Story;
  character: CharacterState;
  paragraph: ParagraphState;
  row: RowDefinition;
}

export function readRtf(bytes: Uint8Array, context: ReadContext): Document | Promise<Document> {
  const root = parseGroups(bytes, context.name);
  if (hasControl(root, "fromhtml")) return context.readHtml(wrappedHtml(root));
  return new RtfReader(root).builder.finish("rtf");
}

class RtfReader {
  readonly builder = new DocumentBuilder();
  readonly #characters: Characters;
  readonly #authors: string[];
  readonly #lists: Map<number | undefined, List>;
  readonly #counter = new TrackedListCounter();
  readonly #labels = new Map<Story, string>();
  #commenter = "";

  constructor(root: Group) {
    this.#characters = new Characters(root);
    const [authors = []] = subgroups(root, "revtbl");
    this.#authors = this.#characters.textOf(authors).split(";");
    this.#lists = readLists(root, this.#characters);
    this.#story(root, this.builder.body);
  }

  #story(group: Group, story: Story, fallbackLength = 1): void {
    const row = { cells: [], left: 0 };
    const state = this.#items(group, { story, font: undefined, fallbackLength, character: {}, paragraph: {}, row });
    if (story.hasWords) this.#endParagraph(state, 0);
    story.end();
  }

  #items(group: Group, inherited: State): State {
    const state = { ...inherited, character: { ...inherited.character }, paragraph: { ...inherited.paragraph } };
    let look: Look | undefined;
    for (const item of group) {
      if (Array.isArray(item)) {
        this.#characters.passBrace();
        this.#group(item, state);
        this.#characters.passBrace();
        continue;
      }
      const text = this.#characters.read(item, state);
      if (text !== undefined) {
        look ??= this.#look(state);
        state.story.write(text, look);
      } else if (isControl(item)) {
        this.#control(item, state);
        look = undefined;
      }
    }
    return state;
  }

  #group(group: Group, state: State): void {
    const { word, optional } = destination(group);
    const { builder } = this;
    const { story } = state;
    const margin = MARGIN.exec(word);
    const text = (of = group): string => this.#characters.textOf(of, state).trim();
    const fill = (inner: Story): void => this.#story(group, inner, state.fallbackLength);
    if (word === "listtext" || word === "pntext") this.#labels.set(story, text());
    else if (word === "footnote") {
      fill(builder.addNote(hasControl(group, "ftnalt") ? "endnote" : "footnote", story, this.#marks(state)));
    } else if (margin) fill(builder.addMargin(`${PAGE_KINDS[margin[2] ?? ""] ?? ""}${margin[1]}`));
    else if (word === "shptxt" || word === "dptxbxtext") fill(builder.addTextBox(story, this.#marks(state)));
    else if (word === "atrfstart") story.openRange(text());
    else if (word === "atrfend") story.closeRange(text());
    else if (word === "atnauthor" || word === "atnid") this.#commenter = text();
    else if (word === "annotation") {
      const target = story.closeRange(text(subgroups(group, "atnref")[0] ?? []));
      const day = packedDay(Number(text(subgroups(group, "atndate")[0] ?? [])));
      const isReply = Number(text(subgroups(group, "atnparent")[0] ?? [])) < 0;
      fill(builder.addComment({ author: this.#commenter, target, day, isReply }, story)[0]);
    } else if (word === "upr") this.#items(subgroups(group, "ud"), state);
    else if (word === "pict" || word === "shppict" || word === "objdata") {
      const what = word === "objdata" ? "embedded object" : "picture";
      story.anchor({ kind: "unread", what, marks: this.#marks(state) });
    } else if (word === "fldinst") story.write(this.#formValue(group), this.#look(state));
    else if (word === "nesttableprops") this.#items(group, { ...state, row: { cells: [], left: 0 } });
    else if (optional ? ENTERED.test(word) : !SKIPPED.test(word)) {
      const drawn =
        word === "field" ? runsOfInstruction(text(subgroups(group, "fldinst")[0] ?? []), this.#look(state)) : [];
      for (const run of drawn) story.add(run);
      if (drawn.length > 0) return;
      // A paragraph may set its list in a group that closes before the paragraph ends.
      const { paragraph } = this.#items(group, state);
      if (hasControl(group, "pard")) state.paragraph = paragraph;
    }
  }

  /** A check box or a drop-down list keeps its value in the field's instruction, and has no result. */
  #formValue(instruction: Group): string {
    const holder = [instruction, ...subgroups(instruction)].flatMap((group) => subgroups(group, "formfield"))[0];
    const field = subgroups(holder)[0];
    // 25 means "as the default says".
    const chosen = controlValue(field, "ffres") ?? 25;
    const value = chosen === 25 ? (controlValue(field, "ffdefres") ?? 0) : chosen;
    const type = controlValue(field, "fftype");
    if (type === 1) return value ? "☒" : "☐";
    return type === 2 ? this.#characters.textOf(subgroups(field, "ffl")[value] ?? []) : "";
  }

  #control(control: ControlWord, state: State): void {
    const { word } = control;
    const { story, paragraph, row } = state;
    const { depth = 0 } = paragraph;
    if (word === "par" || (word === "sect" && story.hasWords)) this.#endParagraph(state, depth);
    else if (word === "page") story.breakPage();
    else if (word === "column") story.write("\n", {});
    else if (word === "cell" || word === "nestcell") {
      const own = word === "cell" ? 1 : Math.max(depth, 2);
      this.#endParagraph(state, own);
      story.endCell(own);
    } else if (word === "row") story.endRow(1, row.cells);
    else if (word === "nestrow") story.endRow(Math.max(depth, 2), row.cells);
    else if (word === "plain") state.character = {};
    else if (word === "pard") state.paragraph = {};
    else {
      setCharacter(state.character, control);
      setParagraph(paragraph, control);
      setRow(row, control);
    }
  }

  #endParagraph(state: State, depth: number): void {
    const { headingLevel, align, pageBreak } = state.paragraph;
    const endMarks = this.#marks(state);
    state.story.endParagraph({ label: this.#label(state, endMarks), depth, headingLevel, align, pageBreak, endMarks });
    this.#labels.delete(state.story);
  }

  #label({ story, paragraph: { list: id, level = 0 } }: State, endMarks: Mark[]): ListLabel | undefined {
    const list = id === undefined ? undefined : this.#lists.get(id);
    const position = list && { list, level };
    const computed = this.#counter.next(position, position, endMarks);
    const text = this.#labels.get(story);
    if (text === undefined) return computed;
    const format = computed?.format ?? (/[\p{L}\d]/u.test(text) ? "decimal" : "bullet");
    return text ? { text, format, list: computed?.list ?? "", level } : undefined;
  }

  #look(state: State): Look {
    const { bold, italic, underline, script } = state.character;
    return { marks: this.#marks(state), bold, italic, underline, script };
  }

  #marks({ character: { hidden, struck, inserted, deleted, inserter = 0, deleter = inserter } }: State): Mark[] {
    const marks: Mark[] = [];
    if (inserted) marks.push(trackedChange("inserted", this.#authors[inserter]));
    if (deleted) marks.push(trackedChange("deleted", this.#authors[deleter]));
    if (hidden) marks.push(HIDDEN);
    if (struck && !deleted) marks.push(STRUCK);
    return marks;
  }
}

function setCharacter(character: CharacterState, { word, value }: ControlWord): void {
  const name = SWITCHES.get(word);
  if (name) character[name] = value !== 0;
  else if (/^ul(?!c$)/.test(word)) character.underline = word !== "ulnone" && value !== 0;
  else if (word === "super" || word === "sub") character.script = value === 0 ? undefined : word;
  else if (word === "nosupersub") character.script = undefined;
  else if (word === "up" || word === "dn") character.script = scriptOfPosition((value ?? 6) * (word === "up" ? 1 : -1));
  else if (word === "revauth" || word === "mvauth") character.inserter = value;
  else if (word === "revauthdel") character.deleter = value;
}

function setParagraph(paragraph: ParagraphState, { word, value }: ControlWord): void {
  if (word === "intbl") paragraph.depth ||= 1;
  else if (word === "itap") paragraph.depth = value ?? 1;
  else if (word === "ls") paragraph.list = value;
  else if (word === "ilvl") paragraph.level = value;
  else if (word === "outlinelevel") paragraph.headingLevel = (value ?? 0) < 9 ? value : undefined;
  else if (/^q[lrcj]$/.test(word)) paragraph.align = word === "qc" ? "center" : word === "qr" ? "right" : undefined;
  else if (word === "pagebb") paragraph.pageBreak = value === 0 ? undefined : "before";
}

function setRow(row: RowDefinition, { word, value = 0 }: ControlWord): void {
  if (word === "trowd") Object.assign(row, { cells: [], left: 0, joins: undefined });
  else if (word === "trleft") row.left = value;
  else if (word === "clvmrg") row.joins ??= "above";
  else if (word === "clmrg") row.joins = "left";
  else if (word === "cellx") {
    row.cells.push({ borders: [row.cells.at(-1)?.borders?.[1] ?? row.left, value], joins: row.joins });
    row.joins = undefined;
  }
}

/** Outlook keeps an HTML body inside RTF, with its tags in groups and RTF's own additions switched off: [MS-OXRTFEX]. */
function wrappedHtml(root: Group): string {
  const characters = new Characters(root);
  let html = "";
  const read = (group: Group, inherited: Decoding & { isRtfOnly: boolean }): void => {
    const state = { ...inherited };
    for (const item of group) {
      if (Array.isArray(item)) {
        const { word, optional } = destination(item);
        characters.passBrace();
        if (word === "htmltag") read(item, { ...state, font: undefined, isRtfOnly: false });
        else if (!optional && !SKIPPED.test(word)) read(item, state);
        characters.passBrace();
      } else if (isControl(item) && item.word === "htmlrtf") state.isRtfOnly = item.value !== 0;
      else {
        const text = characters.read(item, state) ?? (isControl(item) && item.word === "par" ? "\n" : "");
        if (!state.isRtfOnly) html += text;
      }
    }
  };
  read(root, { font: undefined, fallbackLength: 1, isRtfOnly: false });
  return html;
}
