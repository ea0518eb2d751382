import type { XmlElement } from "../../containers/xml.ts";

function setting(element: XmlElement, name: string): string | undefined {
  return element.child(`${element.name}Pr`)?.child(name)?.attribute("m:val");
}

/** An argument, in brackets unless it is one number or word. */
function operand(element: XmlElement, name: string, sign = ""): (XmlElement | string)[] {
  const argument = element.child(name);
  const text = argument?.descendants("m:t").map((part) => part.text());
  if (!argument || !text?.length) return [];
  const isSimple = /^[\p{L}\p{N}.]+$/u.test(text.join("")) && argument.elements("m:r").length === text.length;
  return isSimple ? [sign, argument] : [`${sign}(`, argument, ")"];
}

function joined(parts: XmlElement[], separator: string): (XmlElement | string)[] {
  return parts.flatMap((part, index) => (index ? [separator, part] : [part]));
}

/** How to write one construct of an equation on a line: our signs, and the arguments between them. */
export function linearForm(element: XmlElement): (XmlElement | string)[] {
  const scripts = (): (XmlElement | string)[] => [...operand(element, "m:sub", "_"), ...operand(element, "m:sup", "^")];
  switch (element.name) {
    case "m:f":
      return [...operand(element, "m:num"), ...operand(element, "m:den", "/")];
    case "m:sSub":
    case "m:sSup":
    case "m:sSubSup":
      return [...element.elements("m:e"), ...scripts()];
    case "m:rad":
      return [...operand(element, "m:deg", "^"), ...operand(element, "m:e", "√")];
    case "m:nary":
      return [setting(element, "m:chr") ?? "∫", ...scripts(), " ", ...element.elements("m:e")];
    case "m:d":
      return [
        setting(element, "m:begChr") ?? "(",
        ...joined(element.elements("m:e"), setting(element, "m:sepChr") ?? "|"),
        setting(element, "m:endChr") ?? ")",
      ];
    case "m:func":
      return [...element.elements("m:fName"), " ", ...element.elements("m:e")];
    case "m:limLow":
    case "m:limUpp":
      return [...element.elements("m:e"), ...operand(element, "m:lim", element.name === "m:limLow" ? "_" : "^")];
    case "m:m":
      return ["(", ...joined(element.elements("m:mr"), "; "), ")"];
    case "m:mr":
      return joined(element.elements("m:e"), ", ");
    case "m:eqArr":
      return joined(element.elements("m:e"), "; ");
    case "m:oMathPara":
      return joined(
        element.elements().filter((child) => child.name !== "m:oMathParaPr"),
        " ",
      );
    default:
      return element.name.endsWith("Pr") ? [] : element.elements();
  }
}
