// A field's code is not shown, and can name a server, a property or the wording for another case. Only the fields that
// keep a contract whole stay live. Any other is replaced by the words that it shows.
import type { XmlElement } from "../../../containers/xml.ts";
import { isPublicAddress } from "./copy-parts.ts";

const LIVE =
  /^\s*(?:=|(?:PAGE|NUMPAGES|SECTION|SECTIONPAGES|(?:PAGE|NOTE|STYLE)?REF|SEQ|TOC|LISTNUM|AUTONUM(?:LGL|OUT)?|FORM(?:TEXT|CHECKBOX|DROPDOWN)|SYMBOL|EQ|ADVANCE|DATE|TIME|MACROBUTTON|_Ref\d+)\b)/i;

export interface Fields {
  /** The signs and code of the fields that go. A `w:fldSimple` among them keeps its content. */
  dropped: Set<XmlElement>;
  droppedCodes: string[];
  keptCodes: string[];
}

interface OpenField {
  code: string;
  /** Its signs, and everything between the first two. */
  elements: XmlElement[];
  isInCode: boolean;
  isHidden: boolean;
}

/** The address that a link's code leads to, or "" for a place in the document. Undefined for any other field. */
export function addressIn(code: string): string | undefined {
  const match = /^\s*HYPERLINK\s+(?:"([^"]*)"|([^\s\\]\S*))?/i.exec(code);
  return match ? (match[1] ?? match[2] ?? "") : undefined;
}

function staysLive(code: string): boolean {
  const address = addressIn(code);
  // The switch \o holds a tip that shows only under the pointer.
  return address === undefined ? LIVE.test(code) : (!address || isPublicAddress(address)) && !/\\o\s/.test(code);
}

export function classifyFields(root: XmlElement, hidden: Set<XmlElement>, isSecret: (text: string) => boolean): Fields {
  const fields: Fields = { dropped: new Set(), droppedCodes: [], keptCodes: [] };
  const open: OpenField[] = [];
  const close = ({ code, elements, isHidden }: Omit<OpenField, "isInCode">): void => {
    const stays = staysLive(code) && !isHidden && !isSecret(code);
    (stays ? fields.keptCodes : fields.droppedCodes).push(code.trim());
    if (!stays) for (const element of elements) fields.dropped.add(element);
  };
  for (const element of root.descendants("w:fldSimple")) {
    close({ code: element.attribute("w:instr") ?? "", elements: [element], isHidden: false });
  }
  for (const run of root.descendants("w:r")) {
    for (const child of run.elements()) {
      if (child.name === "w:rPr" || child.name === "w:commentReference") continue;
      const sign = child.name === "w:fldChar" ? child.attribute("w:fldCharType") : undefined;
      const isCode = child.name === "w:instrText" || child.name === "w:delInstrText";
      if (sign === "begin") open.push({ code: "", elements: [], isInCode: true, isHidden: false });
      const field = open.at(-1);
      for (const outer of open) if (outer.isInCode || (sign && outer === field)) outer.elements.push(child);
      if (isCode && !field?.isInCode) close({ code: child.text(), elements: [child], isHidden: true });
      if (!field) continue;
      if (sign || isCode) field.isHidden ||= hidden.has(run);
      if (isCode) field.code += child.text();
      if (sign === "separate") field.isInCode = false;
      if (sign === "end") close(open.pop() as OpenField);
    }
  }
  // A field that never ends loses its code, and not the text that follows it.
  for (const { code, elements } of open) {
    close({ code, elements: elements.filter(({ name }) => /fldChar|nstrText/.test(name)), isHidden: true });
  }
  return fields;
}
