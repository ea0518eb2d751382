import { expect, test } from "vitest";
import { savedByLibreOffice } from "../../../../../test/support/libre-office.ts";
import { flatOdt } from "../../test-support/office-samples.ts";
import { extract, placeOf } from "../../test-support/samples.ts";

const NAMESPACES = `xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"
  xmlns:presentation="urn:oasis:names:tc:opendocument:xmlns:presentation:1.0"
  xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0"`;
const STYLES = `<style:style style:name="Cut" style:family="text">
    <style:text-properties style:text-line-through-style="solid" style:text-line-through-type="single"/></style:style>
  <style:style style:name="Off" style:family="drawing-page">
    <style:drawing-page-properties presentation:visibility="hidden"/></style:style>`;

const frame = (content: string, more = ""): string =>
  `<draw:frame svg:width="9cm" svg:height="3cm" ${more}>${content}</draw:frame>`;
const box = (words: string, more = ""): string =>
  frame(`<draw:text-box><text:p>${words}</text:p></draw:text-box>`, more);
const cell = (words: string): string => `<table:table-cell><text:p>${words}</text:p></table:table-cell>`;

test("slides read in order, with their tables, struck words and notes, and a hidden one says so", async (context) => {
  const table = `<table:table>${"<table:table-column/>".repeat(3)}
    <table:table-row>${["Year", "", "Cap"].map(cell).join("")}</table:table-row></table:table>`;
  const slides = `<draw:page>${box('Lasts <text:span text:style-name="Cut">two</text:span>three years')}${frame(table)}
    <presentation:notes>${box("Can go to two", 'presentation:class="notes"')}</presentation:notes></draw:page>
    <draw:page draw:style-name="Off">${box("Walk away")}</draw:page>`;
  const source = flatOdt(slides, STYLES)
    .replace("opendocument.text", "opendocument.presentation")
    .replace("<office:document ", `<office:document ${NAMESPACES} `)
    .replaceAll("office:text>", "office:presentation>");
  const [file = ""] = savedByLibreOffice(context, "Deal.fodp", source, ["pptx"]);
  const document = await extract(file);
  expect(document.text).toBe(`[slide 1]
Lasts [struck through: two]three years
Year | | Cap
[speaker's notes] Can go to two
[slide 2, hidden]
Walk away
`);
  expect(placeOf(document, "Walk")).toBe("slide 2");
});
