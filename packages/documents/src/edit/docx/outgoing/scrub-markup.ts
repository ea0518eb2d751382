// What is taken out of the parts that are copied: everything that a reader of the page would not see.
import type { XmlElement } from "../../../containers/xml.ts";
import { isOn, stringOf, switchOf } from "../../../formats/docx/properties.ts";
import { Styles } from "../../../formats/docx/styles.ts";
import type { Part, WordPackage } from "../../../formats/docx/word-package.ts";
import { trackedParts } from "../review/find-changes.ts";
import type { CopyRules } from "./copy-parts.ts";
import { classifyFields } from "./private-fields.ts";
import { everyElement, rewriteXml, type Verdict } from "./rewrite-xml.ts";

export type RemovedKind =
  | "comment"
  | "hidden_text"
  | "property"
  | "custom_data"
  | "revision_ids"
  | "template"
  | "setting"
  | "link"
  | "field_code"
  | "label"
  | "unused_text"
  | "embedded_file"
  | "picture_data"
  | "signature"
  | "other_part";

export interface Removed {
  kind: RemovedKind;
  text: string;
}

type Links = Parameters<CopyRules["write"]>[1];

const OFFICE_NAMESPACE =
  /^(?:http:\/\/(?:schemas\.openxmlformats\.org|purl\.oclc\.org\/ooxml|schemas\.microsoft\.com\/office)\/|urn:schemas-microsoft-com:)/;
/** The settings that decide how the document looks and how it may be edited. */
const SETTINGS =
  /^(?:w:(?:zoom|mirrorMargins|gutterAtTop|bordersDoNotSurround\w+|alignBordersAndEdges|displayBackgroundShape|trackRevisions|doNotTrack\w+|documentProtection|defaultTabStop|autoHyphenation|consecutiveHyphenLimit|hyphenationZone|doNotHyphenateCaps|evenAndOddHeaders|bookFold\w+|printTwoOnOne|characterSpacingControl|noPunctuationKerning|strictFirstAndLastChars|noLineBreaks\w+|footnotePr|endnotePr|compat|themeFontLang|clrSchemeMapping|decimalSymbol|listSeparator)|m:mathPr)$/;
/** These only tie the text to data that is removed, or hold an earlier state of a picture. */
const HIDDEN_DATA =
  /^(?:w:(?:rsid|divId|placeholder|fldData|movie|entryMacro|exitMacro)|w1?5?:dataBinding|w15:webExtension\w+|a:extLst|o:(?:ink|signatureline)|c:pivotSource)$/;
const LABELS = /^w:(?:tag|alias|tblCaption|tblDescription|helpText|statusText)$/;
const LABEL_ATTRIBUTES = /^(?:descr|title|alt|tooltip|w:tooltip|w:docLocation|o:title|href|o:href|o:althref|src)$/;
const UNSEEN_ATTRIBUTES = /^(?:w:rsid\w*|o:gfxdata|equationxml|o:equationxml|w14:textId|w:fullDate)$/;
/** These still show something without their relationship. Any other element goes with it. */
const OUTLIVES_LINK = /^(?:a:blip|v:\w+|w:hyperlink)$/;
const WORDS_OWN_ID = /^(?:_x0000_[a-z]|PowerPlusWaterMarkObject|WordPictureWatermark)\d+$/;
const IS_LINK = /^(?:r:\w+|o:relid)$/;

/** The words in an element, deleted ones too. */
export function wordsIn(element: XmlElement): string {
  const pieces = everyElement(element).map((one) =>
    /^(?:[wma]:t|w:delText)$/.test(one.name) ? one.text() : /^w:(?:p|tab|br)$/.test(one.name) ? " " : "",
  );
  return pieces.join("").replace(/\s+/g, " ").trim();
}

export class Scrubber implements CopyRules {
  readonly removed: Removed[] = [];
  /** The codes of the fields that stay live. */
  readonly codes: string[] = [];
  readonly keepsComments: boolean;
  readonly isSecret: (text: string) => boolean;
  readonly #comments: Set<string>;
  /** The paragraphs by which Word's list of threads knows the comments that stay. */
  readonly #commentParagraphs = new Set<string | undefined>();
  readonly #hidden = new Set<XmlElement>();
  readonly #dropped = new Set<XmlElement>();
  readonly #notes = new Set<string>();
  readonly #unusedPages: string[] = [];
  readonly #drawings = new Set<string>();
  #shapes = 0;

  constructor(wordPackage: WordPackage, comments: string[], isSecret: (text: string) => boolean) {
    this.#comments = new Set(comments);
    this.keepsComments = comments.length > 0;
    this.isSecret = isSecret;
    for (const comment of wordPackage.related("comments")?.root.elements("w:comment") ?? []) {
      if (this.#comments.has(comment.attribute("w:id") ?? "")) {
        for (const one of comment.descendants("w:p")) this.#commentParagraphs.add(one.attribute("w14:paraId"));
      } else this.#note("comment", `${comment.attribute("w:author") || "Unknown author"}: ${wordsIn(comment)}`);
    }
    const styles = new Styles(wordPackage.related("styles")?.root);
    const roots = trackedParts(wordPackage).map(({ root }) => root);
    for (const root of roots) {
      this.#findHidden(root, styles);
      const { dropped, droppedCodes, keptCodes } = classifyFields(root, this.#hidden, isSecret);
      for (const element of dropped) this.#dropped.add(element);
      for (const code of droppedCodes) this.#note("field_code", code);
      for (const code of keptCodes) this.codes.push(code);
    }
    this.#findUnusedRanges(roots);
    const sections = wordPackage.main.root.descendants("w:sectPr");
    if (!sections.some((section) => switchOf(section, "w:titlePg"))) this.#unusedPages.push("first");
    if (!switchOf(wordPackage.related("settings")?.root, "w:evenAndOddHeaders")) this.#unusedPages.push("even");
  }

  write({ root }: Part, links: Links): string {
    const foreign = new Set(
      Array.from(root.scope.source.matchAll(/xmlns:([^\s=]+)\s*=\s*["']([^"']*)/g)).flatMap(([, prefix, uri = ""]) =>
        OFFICE_NAMESPACE.test(uri) ? [] : [prefix],
      ),
    );
    const isForeign = (name: string): boolean =>
      foreign.size > 0 && name.includes(":") && foreign.has(name.split(":")[0]);
    const shapeTypes = new Set<string | undefined>();
    return rewriteXml(root, {
      element: (element, parents) => {
        if (element.name === "v:shapetype") {
          // A redline that strikes one text box and inserts another defines their kind twice.
          if (shapeTypes.has(element.attribute("id"))) return "drop";
          shapeTypes.add(element.attribute("id"));
        }
        if (isForeign(element.name)) return this.#drop("custom_data", `${element.name} ${element.text()}`);
        const verdict = this.#judge(element, parents);
        if (verdict !== "keep" || OUTLIVES_LINK.test(element.name)) return verdict;
        const losesLink = element
          .writtenAttributes()
          .some(([name, id]) => id && IS_LINK.test(element.scope.attributeName(name)) && !links.allows(id));
        return losesLink ? "drop" : "keep";
      },
      attribute: (element, name, value) => {
        if (!IS_LINK.test(name) || !value) return isForeign(name) ? undefined : this.#attribute(element, name, value);
        if (!links.allows(value)) return undefined;
        links.follow(value);
        return value;
      },
    });
  }

  #note(kind: RemovedKind, text: string | undefined): void {
    if (text?.trim()) this.removed.push({ kind, text: text.trim() });
  }

  #drop(kind: RemovedKind, text: string | undefined): "drop" {
    this.#note(kind, text);
    return "drop";
  }

  #findHidden(root: XmlElement, styles: Styles): void {
    const visit = (element: XmlElement, paragraph: XmlElement | undefined, words: string[]): void => {
      const isHidden = (format: XmlElement | undefined): boolean =>
        Boolean(styles.look(styles.ofParagraph(paragraph?.child("w:pPr")), format).hidden);
      if (element.name === "w:r" || element.name === "m:r") {
        if (isHidden(element.child("w:rPr")) || isHiddenShape(element)) {
          this.#hidden.add(element);
          words.push(element.child("w:t")?.text() ?? wordsIn(element));
          return;
        }
        if (words.length > 0) words.push(" ");
      }
      for (const child of element.elements()) {
        if (child.name !== "w:p") visit(child, paragraph, words);
        else {
          const own: string[] = [];
          visit(child, child, own);
          this.#note("hidden_text", own.join("").replace(/\s+/g, " "));
        }
      }
      if (element.name === "w:p" && isHidden(element.child("w:pPr")?.child("w:rPr"))) this.#hidden.add(element);
    };
    visit(root, undefined, []);
  }

  /** Bookmarks that nothing refers to, and permissions that name a person. */
  #findUnusedRanges(roots: XmlElement[]): void {
    const anchors = roots.flatMap((root) => root.descendants("w:hyperlink").map((link) => link.attribute("w:anchor")));
    const used = new Set(
      [...this.codes.flatMap((code) => code.split(/[\s"]+/)), ...anchors].map((name) => name?.toLowerCase()),
    );
    for (const root of roots) {
      for (const [range, label] of [
        ["bookmark", "w:name"],
        ["perm", "w:ed"],
      ] as const) {
        const ids = new Set<string | undefined>();
        for (const start of root.descendants(`w:${range}Start`)) {
          const name = start.attribute(label);
          if (name === undefined || used.has(name.toLowerCase()) || /^_(?:Ref|Toc)\d+$/.test(name)) continue;
          ids.add(start.attribute("w:id"));
          this.#dropped.add(start);
          if (!/^_(?:GoBack|Hlk\d+)$/.test(name)) this.#note("label", name);
        }
        for (const end of root.descendants(`w:${range}End`)) if (ids.has(end.attribute("w:id"))) this.#dropped.add(end);
      }
    }
  }

  #judge(element: XmlElement, parents: readonly XmlElement[]): Verdict {
    const { name } = element;
    const parent = parents.at(-1) as XmlElement;
    if (this.#dropped.has(element)) return name === "w:fldSimple" ? "unwrap" : "drop";
    if (/^w:comment(?:RangeStart|RangeEnd|Reference)?$/.test(name)) {
      return this.#comments.has(element.attribute("w:id") ?? "") ? "keep" : "drop";
    }
    if (name === "w:p") return this.#isHiddenParagraph(element, parent) ? "drop" : "keep";
    if (name === "w:r" || name === "m:r") {
      return element.elements().some((child) => child.name !== "w:rPr" && this.#staysIn(element, child))
        ? "keep"
        : "drop";
    }
    if (parent.name === "w:r" && name !== "w:rPr" && !this.#staysIn(parent, element)) return "drop";
    if (parent.name === "w:settings" && !SETTINGS.test(name)) {
      for (const one of name === "w:docVars" || name === "w:mailMerge" ? element.elements() : []) {
        this.#note("setting", [one.attribute("w:name"), one.attribute("w:val")].filter(Boolean).join(": "));
      }
      return "drop";
    }
    if (HIDDEN_DATA.test(name)) return "drop";
    if (name.startsWith("c15:filtered")) {
      const values = element.descendants("c:v").map((value) => value.text());
      return this.#drop("unused_text", values.join(", "));
    }
    // A chart names the workbook and the sheet that its figures came from.
    if (/^(?:c|c15|cx):(?:f|sqref)$/.test(name)) {
      return { text: element.text().replace(/(?:'(?:[^']|'')*'|[^'!,()]+)!/g, "Sheet1!") };
    }
    if (isHiddenInGroup(element, parent)) return this.#drop("hidden_text", wordsIn(element) || "A hidden shape");
    if (LABELS.test(name) || (name === "w:name" && parent.name === "w:ffData")) {
      return this.#drop("label", element.attribute("w:val"));
    }
    switch (name) {
      case "w:smartTag":
      case "w:customXml":
        return "unwrap";
      case "w:smartTagPr":
      case "w:customXmlPr":
        return this.#drop(
          "custom_data",
          element
            .elements()
            .map((one) => one.attribute("w:val") ?? "")
            .join(" "),
        );
      case "w15:commentEx":
        return this.#commentParagraphs.has(element.attribute("w15:paraId")) ? "keep" : "drop";
      case "w:headerReference":
      case "w:footerReference":
        return this.#unusedPages.includes(element.attribute("w:type") ?? "") ? "drop" : "keep";
      case "w:footnoteReference":
      case "w:endnoteReference":
        this.#notes.add(`${name} ${element.attribute("w:id")}`);
        return "keep";
      case "w:footnote":
      case "w:endnote": {
        const isSeparator = parent.name.endsWith("Pr") || (element.attribute("w:type") ?? "normal") !== "normal";
        const isUsed = isSeparator || this.#notes.has(`${name}Reference ${element.attribute("w:id")}`);
        return isUsed ? "keep" : this.#drop("unused_text", wordsIn(element));
      }
      case "w:listItem": {
        // Once a choice is made, the others may be positions that were not taken.
        const [control, text] = [parents.at(-3), element.attribute("w:displayText") ?? element.attribute("w:value")];
        const isOpen = !control || switchOf(control.child("w:sdtPr"), "w:showingPlcHdr");
        return isOpen || wordsIn(control) === text ? "keep" : this.#drop("unused_text", text);
      }
      case "w:listEntry": {
        const chosen = Number(stringOf(parent, "w:result") ?? stringOf(parent, "w:default") ?? 0);
        return parent.elements(name)[chosen] === element
          ? "keep"
          : this.#drop("unused_text", element.attribute("w:val"));
      }
      case "w:result":
      case "w:default":
        if (parent.name === "w:textInput") return this.#drop("unused_text", element.attribute("w:val"));
        return parent.name === "w:ddList" ? "drop" : "keep";
      default:
        return "keep";
    }
  }

  /** Older versions of Word hide the sign of a comment, which is no reason to lose one that was chosen. */
  #staysIn(run: XmlElement, child: XmlElement): boolean {
    if (child.name === "w:commentReference") return this.#comments.has(child.attribute("w:id") ?? "");
    return !this.#hidden.has(run) && !this.#dropped.has(child);
  }

  /** A paragraph that shows nothing goes whole, unless the structure around it or a range inside it needs it. */
  #isHiddenParagraph(paragraph: XmlElement, parent: XmlElement): boolean {
    if (!this.#hidden.has(paragraph) || paragraph.child("w:pPr")?.child("w:numPr")) return false;
    const isNeeded = (one: XmlElement): boolean =>
      /^[wm]:r$/.test(one.name)
        ? !this.#hidden.has(one)
        : /^w:(?:sectPr|commentReference|\w+(?:Start|End))$/.test(one.name);
    const siblings = parent.elements();
    return siblings[siblings.indexOf(paragraph) + 1]?.name === "w:p" && !everyElement(paragraph).some(isNeeded);
  }

  #attribute(element: XmlElement, name: string, value: string): string | undefined {
    if (UNSEEN_ATTRIBUTES.test(name)) return undefined;
    if (LABEL_ATTRIBUTES.test(name)) return void this.#note("label", value);
    if (name === "w15:paraIdParent" && !this.#commentParagraphs.has(value)) return undefined;
    if (name === "name" && /:(?:docPr|cNvPr)$/.test(element.name)) {
      if (!/^[\p{L} ]*\d*$/u.test(value)) this.#note("label", value);
      return `Object ${element.attribute("id") ?? ""}`;
    }
    if (name === "id" && element.name === "wp:docPr") {
      // A redline that strikes one picture and inserts another gives both the same id.
      let id = value;
      for (let next = 1_000_000 + this.#drawings.size; this.#drawings.has(id); next++) id = String(next);
      this.#drawings.add(id);
      return id;
    }
    // The second copy that Word keeps of a shape has the shape's name as its id.
    if (name === "id" && /^v:(?!shapetype)/.test(element.name) && !WORDS_OWN_ID.test(value))
      return `Object${++this.#shapes}`;
    if (name === "name" && /^(?:a:(?:theme|clrScheme|fontScheme|fmtScheme)|thm15:themeFamily)$/.test(element.name))
      return "Office";
    // A choice has a value behind the words that it shows.
    if (name === "w:value" && element.name === "w:listItem") return element.attribute("w:displayText") ?? value;
    return name === "w:lastValue" ? undefined : value;
  }
}

/** One shape of a group that was switched off in Word's selection pane. */
export function isHiddenInGroup(shape: XmlElement, parent: XmlElement): boolean {
  if (parent.name === "v:group") return /visibility:\s*hidden/.test(shape.attribute("style") ?? "");
  if (!/:(?:wgp|grpSp|wpc)$/.test(parent.name)) return false;
  const own = shape.elements().flatMap((child) => (child.name.endsWith(":nvPicPr") ? child.elements() : child));
  return own.some((one) => one.name.endsWith(":cNvPr") && isOn(one.attribute("hidden")));
}

/** A drawing that was switched off in Word's selection pane. */
export function isHiddenShape(run: XmlElement): boolean {
  const holder = run.child("mc:AlternateContent")?.elements()[0] ?? run;
  const frame = holder.child("w:drawing")?.elements()[0]?.child("wp:docPr");
  const shapes =
    holder
      .child("w:pict")
      ?.elements()
      .filter(({ name }) => name !== "v:shapetype") ?? [];
  return (
    isOn(frame?.attribute("hidden")) ||
    (shapes.length > 0 && shapes.every((shape) => /visibility:\s*hidden/.test(shape.attribute("style") ?? "")))
  );
}
