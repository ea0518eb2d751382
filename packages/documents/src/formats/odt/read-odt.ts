import { DocumentBuilder } from "../../build/document-builder.ts";
import { parseXml } from "../../containers/xml.ts";
import type { Zip } from "../../containers/zip.ts";
import { damaged } from "../../errors.ts";
import type { Document } from "../../model/document.ts";
import { Styles } from "./styles.ts";
import { TextReader } from "./text-reader.ts";

const PAGE_KINDS: Record<string, string> = { first: "first-page ", left: "even-page " };

export function readOdt(zip: Zip, name: string): Document {
  const [content, shared] = ["content.xml", "styles.xml"].map((path) => {
    const bytes = zip.read(path);
    return bytes && parseXml(bytes, name);
  });
  const text = content?.child("office:body")?.child("office:text");
  if (!content || !text) throw damaged(name, "its text is missing");
  const builder = new DocumentBuilder();
  const common = shared?.child("office:styles");
  const bodyStyles = new Styles([common, content.child("office:automatic-styles")]);
  new TextReader(builder, bodyStyles, text).story(text, builder.body);

  const marginStyles = new Styles([common, shared?.child("office:automatic-styles")]);
  for (const margin of shared
    ?.child("office:master-styles")
    ?.elements()
    .flatMap((page) => page.elements()) ?? []) {
    const [, kind, pages = ""] = /:(header|footer)-?(.*)/.exec(margin.name) ?? [];
    if (!kind || margin.attribute("style:display") === "false") continue;
    new TextReader(builder, marginStyles, margin).story(margin, builder.addMargin((PAGE_KINDS[pages] ?? "") + kind));
  }
  return builder.finish("odt");
}
