import { expect, test } from "vitest";
import { extractDocument } from "../../read.ts";
import { extract, placeOf, textOf } from "../../test-support/samples.ts";

const page = (body: string, css = ""): Promise<string> =>
  textOf(`<!DOCTYPE html><html><head><title>T</title><style>${css}</style></head><body>${body}`);

test("a page reads as its words, and is cited by clause", async () => {
  const document = await extract(`<html><script>go()</script><h1>Terms</h1><ol start=3><li>The&nbsp;Lender&#8217;s
    <b>consent</b><ol type=a><li>in writing</ol></ol><img src=x alt=Signature><img src=y width=1>`);
  expect(document.text).toBe("Terms\n3. The Lender’s consent\na. in writing\n[picture, not read: Signature]\n");
  expect(placeOf(document, "writing")).toBe("clause 3(a)");
});

test("the page's style sheet strikes, hides and raises words", async () => {
  const css =
    "<!-- span.old, .gone {text-decoration: line-through} #x {display:none} @media print { p {display:none} } -->";
  const body = '<p>Pay <span class="a OLD">$9</span>$250<sup>1</sup> <font face=Symbol>£</font> 5<i id=x>or not</i>';
  expect(await page(body, css)).toBe("Pay [struck through: $9]$250¹ ≤ 5[hidden: or not]\n");
});

test("merged cells keep every amount under its heading, and two tables stay two", async () => {
  const rows = "<tr><th>Item<th>Set-up<th>Yearly<tr><td rowspan=2>Hosting<td colspan=2>Free<tr><td>40<td><p>50<p>net";
  expect(await page(`<table>${rows}</table><table><tr><td>A<td><table><tr><td>B<td>C</table></table>`)).toBe(
    `Item | Set-up | Yearly
Hosting | Free | [merged with left]
[merged with above] | 40 | 50 [¶] net
[another table]
A | [inner table] B [|] C [end of inner table]
`,
  );
});

test("a reading above a word stays out of it, and a form shows its values", async () => {
  const body =
    "<ruby>契約<rp>(<rt>けいやく<rp>)</ruby>書 <input type=checkbox checked><select><option>No<option selected>Yes";
  expect(await page(body)).toBe("契約[reading: けいやく]書 ☒Yes\n");
});

test("a piece of HTML needs its name, so that Markdown stays as written", async () => {
  const read = async (name: string): Promise<string> =>
    (await extractDocument(Buffer.from("<p>A &amp; B</p>"), { name })).text;
  expect(await read("Terms.htm")).toBe("A & B\n");
  expect(await read("Terms.md")).toBe("<p>A &amp; B</p>");
});

test("a filing at the SEC and a web archive read as their page", async () => {
  expect(await textOf("<DOCUMENT>\n<TYPE>EX-10\n<FILENAME>a.htm\n<TEXT>\n<HTML><P>Lease</HTML></TEXT>")).toBe(
    "Lease\n",
  );
  const archive = `MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n--b
Content-Type: text/html; charset=windows-1252\nContent-Transfer-Encoding: quoted-printable\n\n<p>Pay =805\n--b--\n`;
  expect(await extract(archive)).toMatchObject({ format: "html", text: "Pay €5\n" });
});

test("tables nested without end are still read", async () => {
  expect(await page(`${"<table><tr><td>".repeat(5000)}Deep`)).toBe("Deep\n");
});

test("a list may start at zero, and a page inside the page is marked as not read", async () => {
  expect(await page("<ol reversed start=2><li>A<li>B</ol><ol reversed><li>C</ol>")).toBe("2. A\n1. B\n• C\n");
  expect(await page("<ol start=0><li>A<li>B</ol><iframe src=x></iframe>")).toBe(
    "0. A\n1. B\n[linked document, not read]\n",
  );
});
