import type { XmlElement } from "../../containers/xml.ts";

/** The `w:val` of a property. */
export function stringOf(properties: XmlElement | undefined, name: string): string | undefined {
  return properties?.child(name)?.attribute("w:val");
}

export function integerOf(properties: XmlElement | undefined, name: string): number | undefined {
  const value = Number.parseInt(stringOf(properties, name) ?? "", 10);
  return Number.isNaN(value) ? undefined : value;
}

/** A property that is on when it is merely present. */
export function switchOf(properties: XmlElement | undefined, name: string): boolean | undefined {
  const property = properties?.child(name);
  return property && isOn(property.attribute("w:val") ?? "1");
}

export function isOn(value: string | undefined): boolean {
  return value === "1" || value === "true" || value === "on";
}
