import type { List } from "../../build/list-counter.ts";
import { ListCounter } from "../../build/list-counter.ts";
import { packedDay } from "../../build/word-97.ts";
import { change, type Flow } from "../../flow/flow.ts";
import { FlowDocument } from "../../flow/flow-document.ts";
import { HIDDEN, STRUCK } from "../../flow/marks.ts";
import { LINE_BREAK, type ListLabel, type Mark } from "../../flow/model.ts";
import type { PrintedDocument } from "../../text/printed.ts";
import { Characters, type Typing } from "./characters.ts";
import {
  type Control,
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
const ENTERED = /^(?:shpinst|do|ud|nesttableprops|moMath(?:Para)?)$/;
const PLAIN = { hidden: false, struck: false, inserted: false, deleted: false, inserter: 0, deleter: undefined };
const NO_LIST = { inTable: false, list: undefined, level: 0, outlineLevel: undefined };
const MARGIN = /^(header|footer)([lrf]?)$/;
const PAGE_KINDS: Record<string, string> = { f: "first-page ", l: "even-page " };

/** What a group inherits, and what its closing brace restores. */
interface State extends Typing {
  flow: Flow;
  hidden: boolean;
  struck: boolean;
  inserted: boolean;
  deleted: boolean;
  inserter: number;
  deleter: number | undefined;
  inTable: boolean;
  list: number | undefined;
  level: number;
  outlineLevel: number | undefined;
}

export function readRtf(bytes: Uint8Array, name: string): PrintedDocument {
  return new RtfReader(parseGroups(bytes, name)).document.print("rtf");
}

class RtfReader {
  readonly document = new FlowDocument();
  readonly #characters: Characters;
  readonly #authors: string[];
  readonly #lists: Map<number | undefined, List>;
  readonly #counter = new ListCounter();
  readonly #labels = new Map<Flow, string>();
  #commenter = "";

  constructor(root: Group) {
    this.#characters = new Characters(root);
    const [authors = []] = subgroups(root, "revtbl");
    this.#authors = this.#characters.textOf(authors).split(";");
    this.#lists = readLists(root, this.#characters);
    this.#story(root, this.document.body);
  }

  #story(group: Group, flow: Flow, standIns = 1): void {
    const state = this.#items(group, { flow, font: undefined, standIns, ...PLAIN, ...NO_LIST });
    if (flow.hasWords) this.#endParagraph(state, false);
    else flow.endParagraph();
  }

  #items(group: Group, inherited: State): State {
    const state = { ...inherited };
    for (const item of group) {
      if (Array.isArray(item)) {
        this.#characters.passBrace();
        this.#group(item, state);
        this.#characters.passBrace();
        continue;
      }
      const text = this.#characters.read(item, state);
      if (text !== undefined) state.flow.write(text, this.#marks(state));
      else if (isControl(item)) this.#control(item, state);
    }
    return state;
  }

  #group(group: Group, state: State): void {
    const { word, optional } = destination(group);
    const { document } = this;
    const margin = MARGIN.exec(word);
    const text = (of = group): string => this.#characters.textOf(of, state).trim();
    const story = (flow: Flow): void => this.#story(group, flow, state.standIns);
    if (word === "listtext" || word === "pntext") this.#labels.set(state.flow, text());
    else if (word === "footnote") {
      story(document.addNote(hasControl(group, "ftnalt") ? "endnote" : "footnote", state.flow, this.#marks(state)));
    } else if (margin) story(document.addMargin(`${PAGE_KINDS[margin[2] ?? ""] ?? ""}${margin[1]}`));
    else if (word === "shptxt" || word === "dptxbxtext") story(document.addTextBox(state.flow, this.#marks(state)));
    else if (word === "atrfstart") state.flow.openRange(text());
    else if (word === "atrfend") state.flow.closeRange(text());
    else if (word === "atnauthor" || word === "atnid") this.#commenter = text();
    else if (word === "annotation") {
      const target = state.flow.closeRange(text(subgroups(group, "atnref")[0] ?? []));
      const day = packedDay(Number(text(subgroups(group, "atndate")[0] ?? [])));
      const isReply = Number(text(subgroups(group, "atnparent")[0] ?? [])) < 0;
      story(document.addComment({ author: this.#commenter, target, day, isReply }, state.flow)[0]);
    } else if (word === "upr") this.#items(subgroups(group, "ud"), state);
    else if (word === "pict" || word === "shppict") state.flow.unread("picture", this.#marks(state));
    else if (word === "objdata") state.flow.unread("embedded object", this.#marks(state));
    else if (word === "fldinst") state.flow.write(this.#formValue(group), this.#marks(state));
    else if (optional ? ENTERED.test(word) : !SKIPPED.test(word)) {
      // A paragraph may set its list in a group that closes before the paragraph ends.
      const { inTable, list, level, outlineLevel } = this.#items(group, state);
      if (hasControl(group, "pard")) Object.assign(state, { inTable, list, level, outlineLevel });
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

  #control({ word, value }: Control, state: State): void {
    const on = value !== 0;
    if (word === "par" || (word === "sect" && state.flow.hasWords)) this.#endParagraph(state, state.inTable);
    else if (word === "page" || word === "column") state.flow.write(LINE_BREAK);
    else if (word === "cell" || word === "nestcell") {
      this.#endParagraph(state, true);
      state.flow.endCell();
    } else if (word === "row" || word === "nestrow") state.flow.endRow(word === "nestrow");
    else if (word === "plain") Object.assign(state, PLAIN);
    else if (word === "pard") Object.assign(state, NO_LIST);
    else if (word === "intbl") state.inTable = true;
    else if (word === "ls") state.list = value;
    else if (word === "ilvl") state.level = value ?? 0;
    else if (word === "outlinelevel") state.outlineLevel = (value ?? 0) < 9 ? value : undefined;
    else if (word === "strike" || word === "striked") state.struck = on;
    else if (word === "v") state.hidden = on;
    else if (word === "revised" || word === "mvt") state.inserted = on;
    else if (word === "deleted" || word === "mvf") state.deleted = on;
    else if (word === "revauth" || word === "mvauth") state.inserter = value ?? 0;
    else if (word === "revauthdel") state.deleter = value;
  }

  #endParagraph(state: State, inTable: boolean): void {
    const { flow, outlineLevel } = state;
    flow.endParagraph({ label: this.#label(state), inTable, outlineLevel, endMarks: this.#marks(state) });
    this.#labels.delete(flow);
  }

  #label({ flow, list: id, level }: State): ListLabel | undefined {
    const list = id === undefined ? undefined : this.#lists.get(id);
    const computed = list && this.#counter.next(list, level);
    const text = this.#labels.get(flow);
    if (text === undefined) return computed;
    const format = computed?.format ?? (/[\p{L}\d]/u.test(text) ? "decimal" : "bullet");
    return text ? { text, format, list: computed?.list ?? "", level } : undefined;
  }

  #marks({ hidden, struck, inserted, deleted, inserter, deleter }: State): Mark[] {
    const marks: Mark[] = [];
    if (inserted) marks.push(change("inserted", this.#authors[inserter]));
    if (deleted) marks.push(change("deleted", this.#authors[deleter ?? inserter]));
    if (hidden) marks.push(HIDDEN);
    if (struck && !deleted) marks.push(STRUCK);
    return marks;
  }
}
