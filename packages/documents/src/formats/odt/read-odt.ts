import { parseXml } from "../../containers/xml.ts";
import type { Zip } from "../../containers/zip.ts";
import { damaged } from "../../errors.ts";
import { FlowDocument } from "../../flow/flow-document.ts";
import type { PrintedDocument } from "../../text/printed.ts";
import { Styles } from "./styles.ts";
import { TextReader } from "./text-reader.ts";

const PAGE_KINDS: Record<string, string> = { first: "first-page ", left: "even-page " };

export function readOdt(zip: Zip, name: string): PrintedDocument {
  const [content, shared] = ["content.xml", "styles.xml"].map((path) => {
    const bytes = zip.read(path);
    return bytes && parseXml(bytes, name);
  });
  const text = content?.child("office:body")?.child("office:text");
  if (!content || !text) throw damaged(name, "its text is missing");
  const document = new FlowDocument();
  const common = shared?.child("office:styles");
  const bodyStyles = new Styles([common, content.child("office:automatic-styles")]);
  new TextReader(document, bodyStyles, text).story(text, document.body);

  const marginStyles = new Styles([common, shared?.child("office:automatic-styles")]);
  for (const margin of shared
    ?.child("office:master-styles")
    ?.elements()
    .flatMap((page) => page.elements()) ?? []) {
    const [, kind, pages = ""] = /:(header|footer)-?(.*)/.exec(margin.name) ?? [];
    if (!kind || margin.attribute("style:display") === "false") continue;
    new TextReader(document, marginStyles, margin).story(margin, document.addMargin((PAGE_KINDS[pages] ?? "") + kind));
  }
  return document.print("odt");
}
