// A content control keeps its state beside its text: whether a box is ticked, which choice was made, which day.
// Word trusts the state, so it has to follow the text.

import { escapeXml } from "../../containers/write-xml.ts";
import type { XmlElement } from "../../containers/xml.ts";
import { refusal } from "../../errors.ts";
import { choicesOf } from "../../formats/docx/controls.ts";
import type { WordParagraph } from "../../formats/docx/paragraphs.ts";
import { isOn } from "../../formats/docx/properties.ts";
import { hasMark } from "../../model/query.ts";
import type { PackagePatch } from "./package-patch.ts";

const TICKED = /[☒☑✓✔xX]/;

/**
 * Brings the state of controls into line with their live text. With `ownIds`, that is done for the controls that
 * hold one of those changes, and a value that a control cannot take is refused. Without, only boxes are looked at.
 */
export function syncControls(paragraphs: WordParagraph[], patch: PackagePatch, ownIds?: Set<string>): void {
  const controls = new Map<XmlElement, { part: string; text: string; isChanged: boolean }>();
  for (const { inlines, part } of paragraphs) {
    for (const { control, text, marks } of inlines) {
      if (!control) continue;
      const state = controls.get(control) ?? { part, text: "", isChanged: false };
      controls.set(control, state);
      if (!hasMark(marks, "deleted")) state.text += text;
      state.isChanged ||= marks.some(({ element }) => ownIds?.has(element?.attribute("w:id") ?? ""));
    }
  }
  for (const [control, { part, text, isChanged }] of controls) {
    const set = (element: XmlElement, attribute: string, value: string | undefined): void => {
      const prefix = element.writtenName.slice(0, element.writtenName.indexOf(":") + 1);
      const tag = `<${element.writtenName}${value === undefined ? "" : ` ${prefix}${attribute}="${escapeXml(value)}"`}`;
      const closing = element.end > element.contentStart ? ">" : "/>";
      patch.declaring(part, {}).splice(element.start, element.contentStart, () => tag + closing);
    };
    const box = control.child("w14:checkbox");
    if (box && (isChanged || !ownIds)) {
      if (isChanged && [...text.trim()].length !== 1) throw refusal("That is a tick box. Change ☐ to ☒, or ☒ to ☐.");
      const [state, isTicked] = [box.child("w14:checked"), TICKED.test(text)];
      const prefix = box.writtenName.slice(0, box.writtenName.indexOf(":"));
      if (state && isOn(state.attribute("w14:val") ?? "1") !== isTicked) set(state, "val", String(Number(isTicked)));
      else if (!state && isTicked)
        patch
          .declaring(part, {})
          .insert(box.contentStart, box.end > box.contentStart ? `<${prefix}:checked ${prefix}:val="1"/>` : "");
    }
    if (!isChanged) continue;
    // Word would fill it from the document's data again, and undo the change.
    for (const binding of [...control.elements("w:dataBinding"), ...control.elements("w15:dataBinding")])
      patch.remove(part, binding);
    const list = control.child("w:dropDownList") ?? control.child("w:comboBox");
    const choice = list && choicesOf(list).find(({ shown }) => shown === text.trim());
    if (list?.name === "w:dropDownList" && !choice && text.trim()) {
      throw refusal("That is a drop-down list, and the new text is not one of its choices. Read the file for them.");
    }
    if (list) set(list, "lastValue", choice?.value);
    // Without a stored day, Word shows the date as it is typed.
    const date = control.child("w:date");
    if (date) set(date, "fullDate", undefined);
  }
}
