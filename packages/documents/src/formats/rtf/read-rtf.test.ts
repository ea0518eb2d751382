import { expect, test } from "vitest";
import { textOf } from "../../test-support/samples.ts";

/** Slashes stand for RTF's backslashes. */
const read = (body: string): Promise<string> => textOf(`{/rtf1/ansi${body}}`.replaceAll("/", "\\"));

test("bytes are read in the code page of their font, or else of the document", async () => {
  const fonts = "{/fonttbl{/f0 Arial;}{/f1/fcharset204 Arial;}{/f2/fcharset128 Mincho;}{/f3/fcharset2 Symbol;}}";
  const text = await read(`/ansicpg1250${fonts} /'a3/'f3d/'9f {/f1 /'c4/'e0} {/f2 /'8c/'5f/'96/'f1} {/f3 /'b3}`);
  expect(text).toBe("Łódź Да 契約 ≥\n");
});

test("a Unicode character shows once, without its stand-ins", async () => {
  expect(await read(" /u8364?5 {/uc2/u22865/'8c/'5f} {/uc0/u233 t} /u-10179?/u-8704?")).toBe("€5 契 ét 😀\n");
});

test("fields show their result, and data that is not wording stays out", async () => {
  const field = "{/field{/*/fldinst REF fees}{/fldrslt 3.1}}";
  const box = "{/field{/*/fldinst FORMCHECKBOX {/*/formfield{/fftype1/ffres25/ffdefres1}}}{/fldrslt}}";
  const text = await read(`{/info{/title Draft}}{/*/unknown x}See ${field} ${box} /{a/}{/pict/bin3 }}}}/par`);
  expect(text).toBe("See 3.1 ☒ {a}\n[picture, not read]\n");
});

test("list numbers are computed where the file does not spell them out", async () => {
  const levels =
    "{/listlevel/levelnfc0/levelstartat4{/leveltext/'02/'00.;}}{/listlevel/levelnfc2{/leveltext/'03(/'01);}}";
  const tables = `{/*/listtable{/list${levels}/listid9}}{/*/listoverridetable{/listoverride/listid9/ls1}}`;
  const text = await read(`${tables}/pard/ls1 Fees/par/ilvl1 one/par two/par/pard/ls1 Law/par`);
  expect(text).toBe("4. Fees\n(i) one\n(ii) two\n5. Law\n");
});

test("endnotes, headers, text boxes and struck text are shown for what they are", async () => {
  const box = "{/shp{/*/shpinst{/sp{/sn a}{/sv 1}}{/shptxt Boxed/par}}{/shprslt Boxed}}";
  const text = await read(`{/header Draft/par}{/strike Old} new{/footnote/ftnalt Note}${box}/par`);
  expect(text).toBe("[struck through: Old] new[endnote i]\n[text box] Boxed\n[endnote i] Note\n[header] Draft\n");
});

test("a brace too many does not cut the document short", async () => {
  expect(await read(" One/par} Two/par")).toBe("One\nTwo\n");
});

test("a row that starts further in keeps its columns", async () => {
  const row = (definition: string, ...cells: string[]): string =>
    `/trowd${definition}/pard/intbl ${cells.join("/cell ")}/cell/row`;
  const rows =
    row("/cellx1000/cellx2000/cellx3000", "A", "B", "C") + row("/trleft1010/cellx2000/cellx3000", "40", "50");
  expect(await read(rows)).toBe("A | B | C\n[no cell] | 40 | 50\n");
});
