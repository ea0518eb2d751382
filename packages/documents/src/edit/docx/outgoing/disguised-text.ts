// Words that are on the page but cannot be seen there. They may be part of a design, so they are reported and left.
import type { XmlElement } from "../../../containers/xml.ts";
import { integerOf, stringOf } from "../../../formats/docx/properties.ts";
import { Styles } from "../../../formats/docx/styles.ts";
import { everyElement } from "./rewrite-xml.ts";

/** Smaller type than this, in half points, cannot be read on the page. */
const SMALLEST_TYPE = 6;
/** Shades closer than this, out of 255, look the same. */
const FAINT = 24;
const HIGHLIGHTS: Record<string, string> = { black: "000000", white: "FFFFFF" };

function isAlike(colour: string, other: string): boolean {
  const [own, others] = [Buffer.from(colour, "hex"), Buffer.from(other, "hex")];
  return own.length === 3 && own.every((shade, at) => Math.abs(shade - (others[at] ?? -255)) < FAINT);
}

/** The runs that are tiny, or the same colour as their background, by their own formatting or by a style. */
export function faintRuns(root: XmlElement, stylesRoot: XmlElement | undefined): XmlElement[] {
  const styles = new Styles(stylesRoot);
  const byId = new Map(stylesRoot?.elements("w:style").map((style) => [style.attribute("w:styleId"), style]));
  const formatsOf = (id: string | undefined, name: string): (XmlElement | undefined)[] =>
    id === undefined ? [] : styles.get(id).ids.map((one) => byId.get(one)?.child(name));
  const first = <T>(formats: (XmlElement | undefined)[], read: (format: XmlElement | undefined) => T): T | undefined =>
    formats.map(read).find((value) => value !== undefined);

  const visit = (element: XmlElement, ground: string, paragraphStyle?: string): XmlElement[] => {
    const { name } = element;
    const format = element.child(`${name}Pr`);
    const style = name === "w:p" ? stringOf(format, "w:pStyle") : paragraphStyle;
    const inherited = name === "w:r" ? [stringOf(format, "w:rStyle"), style] : name === "w:p" ? [style] : [];
    const formats = [format, ...inherited.flatMap((id) => formatsOf(id, `${name}Pr`))];
    const highlight = first(formats, (one) => HIGHLIGHTS[stringOf(one, "w:highlight") ?? ""]);
    const fill = highlight ?? first(formats, (one) => one?.child("w:shd")?.attribute("w:fill"));
    const own = fill && fill !== "auto" ? fill : ground;
    if (name !== "w:r") return element.elements().flatMap((child) => visit(child, own, style));
    const stated = first(formats, (one) => stringOf(one, "w:color"));
    // Word turns automatic type white on dark shading, but not under a highlight. Other programs never do.
    const colour = stated && stated !== "auto" ? stated : fill === "000000" ? fill : "";
    const size = first(formats, (one) => integerOf(one, "w:sz")) ?? SMALLEST_TYPE;
    return isAlike(colour, own) || size < SMALLEST_TYPE ? [element] : [];
  };
  return visit(root, "FFFFFF");
}

/** Whether a black shape floats over the text, as in a redaction that was only drawn. */
export function hasBlackShape(root: XmlElement): boolean {
  return everyElement(root).some((element) => {
    if (element.name.startsWith("v:")) return /^(?:black|#0{3,6})\b/.test(element.attribute("fillcolor") ?? "");
    const colour = element.name.endsWith(":spPr") ? element.child("a:solidFill")?.elements()[0] : undefined;
    return colour?.elements().length === 0 && /^(?:000000|tx1|dk1|black)$/.test(colour.attribute("val") ?? "");
  });
}
