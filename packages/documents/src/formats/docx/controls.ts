import type { XmlElement } from "../../containers/xml.ts";
import type { Control } from "../../model/document.ts";
import { hasMark } from "../../model/query.ts";
import type { WordParagraph } from "./paragraphs.ts";
import { stringOf } from "./properties.ts";

export function choicesOf(list: XmlElement): { shown: string; value: string }[] {
  return list.elements("w:listItem").map((item) => {
    const value = item.attribute("w:value") ?? "";
    return { shown: item.attribute("w:displayText") ?? value, value };
  });
}

/** The content controls of a paragraph that someone is meant to fill: those with a name, choices or a prompt. */
export function controlsOf({ inlines }: WordParagraph, seen: Set<XmlElement>): Control[] {
  const values = new Map<XmlElement, string>();
  for (const { control, text, marks } of inlines) {
    if (control && !seen.has(control))
      values.set(control, (values.get(control) ?? "") + (hasMark(marks, "deleted") ? "" : text));
  }
  return [...values].flatMap(([control, value]) => {
    seen.add(control);
    const list = control.child("w:dropDownList") ?? control.child("w:comboBox");
    const name = stringOf(control, "w:alias") ?? "";
    const isEmpty = control.child("w:showingPlcHdr") !== undefined;
    if (control.child("w:docPartObj") || !value.trim() || !(name || list || isEmpty)) return [];
    const choices = list && choicesOf(list).flatMap(({ shown, value }) => (value ? shown : []));
    return { name, value: value.trim(), ...(choices && { choices }), ...(isEmpty && { isEmpty }) };
  });
}
