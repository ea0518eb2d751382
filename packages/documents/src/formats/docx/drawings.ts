import type { XmlElement } from "../../containers/xml.ts";
import { type Drawing, pairTwins, type WordMark, type WordStory } from "./paragraphs.ts";
import type { WordPackage } from "./word-package.ts";

const PICTURES = new Set(["a:blip", "v:imagedata"]);

export interface DrawingContext {
  wordPackage: WordPackage;
  part: string;
  marks: readonly WordMark[];
  /** `isCopy` asks that the box take no list numbers, notes or comments. */
  readBox(content: XmlElement, isCopy: boolean): WordStory;
}

/** The text boxes, WordArt, diagrams and pictures in a drawing. Those stored twice are given once. */
export function readDrawing(element: XmlElement, context: DrawingContext): Drawing[] {
  const drawings: Drawing[] = [];
  const add = (what: Drawing["what"], text = "", story?: WordStory): void => {
    drawings.push({ what, text, story, marks: context.marks });
  };
  const linkedText = (id: string | undefined, ...names: string[]): string => {
    const path = context.wordPackage.target(context.part, id);
    if (!path || !context.wordPackage.zip.has(path)) return "";
    const { root } = context.wordPackage.part(path);
    const texts = names.flatMap((name) => root.descendants(name)).map((found) => found.text().trim());
    return texts.filter(Boolean).join("; ");
  };
  const visit = (node: XmlElement, description: string): void => {
    const { name } = node;
    const described = node.child("wp:docPr")?.attribute("descr") ?? node.attribute("alt") ?? description;
    const art = name === "v:textpath" && node.attribute("string");
    if (name === "mc:AlternateContent") visitAlternatives(node);
    else if (name === "w:txbxContent") add("text box", "", context.readBox(node, false));
    else if (art) add("text art", art);
    else if (name === "dgm:relIds") add("diagram", linkedText(node.attribute("r:dm"), "a:p"));
    else if (name === "c:chart") add("chart", linkedText(node.attribute("r:id"), "a:p", "c:v"));
    else if (name === "a:p" && node.text().trim()) add("text box", node.text());
    else if (name === "o:OLEObject") add("embedded object");
    else if (PICTURES.has(name) && element.name !== "w:object") add("picture", description);
    else for (const child of node.elements()) visit(child, described);
  };
  const visitAlternatives = (node: XmlElement): void => {
    const first = drawings.length;
    const [chosen, ...others] = node.elements();
    if (chosen) visit(chosen, "");
    const boxes = drawings.slice(first).flatMap(({ story }) => story ?? []);
    for (const other of others) {
      if (drawings.length === first) visit(other, "");
      for (const [index, copy] of other.descendants("w:txbxContent").entries()) {
        const box = boxes[index];
        if (box) pairTwins(box.paragraphs, context.readBox(copy, true).paragraphs);
      }
    }
  };
  visit(element, "");
  return drawings;
}
