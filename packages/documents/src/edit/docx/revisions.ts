import { escapeXml } from "../../containers/write-xml.ts";
import { LINE_BREAK } from "../../formats/docx/paragraphs.ts";
import type { Part } from "../../formats/docx/word-package.ts";
import type { NewRun } from "./plan.ts";
import { timeAttributes } from "./revision-time.ts";

/** An `r:id` names a relationship and must stay. */
const ID = /((?<!\br):id\s*=\s*["'])(\d+)/g;

/** Writes revision markup under one name and date, with ids that nothing in the document has. */
export class Revisions {
  /** The ids of the changes that we made, as opposed to the halves of other people's that we split. */
  readonly ownIds = new Set<string>();
  readonly #signature: string;
  readonly #taken = new Set<number>();
  #nextId = 1;

  constructor(parts: Part[], author: string, date: Date) {
    for (const { root } of parts) for (const match of root.scope.source.matchAll(ID)) this.#taken.add(Number(match[2]));
    this.#signature = `w:author="${escapeXml(author)}" ${timeAttributes(date)}`;
  }

  freshId(): number {
    while (this.#taken.has(this.#nextId)) this.#nextId++;
    return this.#nextId++;
  }

  /** For markup that is written a second time. */
  withFreshIds(xml: string): string {
    return xml.replace(ID, (_, name: string) => `${name}${this.freshId()}`);
  }

  /** The attributes of a change or comment of ours. */
  attributes(id = this.freshId()): string {
    this.ownIds.add(String(id));
    return `w:id="${id}" ${this.#signature}`;
  }

  inserted(runs: NewRun[]): string {
    const xml = runs.map(runXml).join("");
    return xml && `<w:ins ${this.attributes()}>${xml}</w:ins>`;
  }

  deleted(runs: string): string {
    return `<w:del ${this.attributes()}>${runs}</w:del>`;
  }
}

export function textXml(text: string, name: "w:t" | "w:delText" | "w:delInstrText"): string {
  return `<${name} xml:space="preserve">${escapeXml(text)}</${name}>`;
}

export function runXml({ text, format }: NewRun): string {
  const content = text.split(/([\t\v])/).map((part) => {
    if (part === "\t") return "<w:tab/>";
    return part === LINE_BREAK ? "<w:br/>" : part && textXml(part, "w:t");
  });
  return text && `<w:r>${format}${content.join("")}</w:r>`;
}

export function commentStartXml(id: number): string {
  return `<w:commentRangeStart w:id="${id}"/>`;
}

export function commentEndXml(id: number): string {
  return `<w:commentRangeEnd w:id="${id}"/><w:r><w:commentReference w:id="${id}"/></w:r>`;
}
