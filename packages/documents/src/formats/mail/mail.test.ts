import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { compoundFileOf, properties } from "../../test-support/compound-sample.ts";
import { extract, spansOf, textOf } from "../../test-support/samples.ts";

const EMAIL = `From: =?utf-8?q?Soci=C3=A9t=C3=A9?= <legal@seller.example>
To: counsel@buyer.example
Date: Mon, 2 Mar 2026 23:30:00 -0500
Subject: Notice
Content-Type: multipart/mixed; boundary="b"

--b
Content-Type: text/html; charset=windows-1252
Content-Transfer-Encoding: quoted-printable

<style>p {}</style><p>Pay =80<s>900</s>600 &amp; costs.</p><ol type=3Da><li><p>Now</p></ol>
<table><tr><td>Fee<td>600</table><div style=3D"display:none">Unseen</div>
--b
Content-Type: application/pdf; name="NDA.pdf"

JVBE
--b
Content-Type: message/rfc822

Subject: Earlier

We offer 500.
--b--
`;

test("an email shows its headers, its HTML body as text, and its attachments", async () => {
  const document = await extract(EMAIL);
  expect(document.text).toBe(`From: Société <legal@seller.example>
To: counsel@buyer.example
Date: Mon, 2 Mar 2026 23:30:00 -0500
Subject: Notice

Pay €[struck through: 900]600 & costs.
a. Now
Fee | 600
[hidden: Unseen]
[attachment, not read: NDA.pdf]
[attached message: Earlier]
Subject: Earlier

We offer 500.
[end of attached message]
`);
  expect(spansOf(document, "deleted")).toEqual([[undefined, "900"]]);
});

test("an email reads the same when Windows has saved it again", async () => {
  const windows = `\ufeff${EMAIL.replaceAll("\n", "\r\n")}`;
  for (const bytes of [Buffer.from(windows), Buffer.from(windows, "utf16le")]) {
    expect(await textOf(bytes)).toBe(await textOf(EMAIL));
  }
});

test("an email that is cut short says so", async () => {
  expect(await textOf(EMAIL.slice(0, EMAIL.indexOf("JVBE")))).toContain("[this message is cut short");
});

test("a memo that starts like an email loses no line", async () => {
  const memo = "From: counsel@buyer.example\nTo: Board\nMatter: 2026-14\n\nWe advise against.\n";
  expect(await textOf(memo)).toBe(memo);
});

test("an Outlook message shows its people, an HTML-only body and an attached message", async () => {
  const file = compoundFileOf({
    ...properties({ "0037": "Fees", "0C1A": "Seller", "0C1F": "/O=EXCHANGE" }, [[0x3fde, 1251]]),
    "__substg1.0_10130102": Buffer.from("<p>\xc4\xe0</p>", "latin1"),
    "__recip_version1.0_#00000000": properties({ 3001: "Buyer", "39FE": "b@buyer.example" }, [[0x0c15, 2]], 8),
    "__attach_version1.0_#00000000": {
      ...properties({ 3001: "Offer" }, [], 8),
      "__substg1.0_3701000D": properties({ 1000: "We offer 500." }, [], 24),
    },
  });
  expect(await textOf(file)).toBe(
    "From: Seller\nCc: Buyer <b@buyer.example>\nSubject: Fees\n\nДа\n[attached message: Offer]\nWe offer 500.\n[end of attached message]\n",
  );
});

test("an Outlook message whose only body is packed RTF is read", async () => {
  // Six bytes from the start of the preset dictionary, then " Hi", twice more by overlap, and "}".
  const data = [0x11, 0x00, 0x04, ...Buffer.from(" Hi"), 0x0d, 0x54, ...Buffer.from("}")];
  const header = Buffer.from("\0\0\0\0\x10\0\0\0LZFu\0\0\0\0", "latin1");
  const file = compoundFileOf({ "__substg1.0_10090102": Buffer.concat([header, Buffer.from(data)]) });
  expect(await textOf(file)).toBe("Hi Hi Hi\n");
});

const narrow = (id: string, text: string, encoding: string) => ({
  [`__substg1.0_${id}001E`]: iconv.encode(text, encoding),
});

test.for([
  ["its own code page", "Договор", "cp1251", [[0x3ffd, 1251]]],
  ["the code page in which it travelled", "契約書", "cp932", [[0x3fde, 50220]]],
  ["a code page of the internet alone", "Zażółć gęślą", "cp1250", [[0x3fde, 28592]]],
  [
    "its language",
    "合約",
    "cp950",
    [
      [0x3fde, 65001],
      [0x3ff1, 0x404],
    ],
  ],
] as [string, string, string, [number, number][]][])(
  "an Outlook message that names %s is read in it",
  async ([, words, encoding, numbers]) => {
    const inner = { ...properties({}, [], 24), ...narrow("1000", words, encoding) };
    const file = compoundFileOf({
      ...properties({}, numbers),
      ...narrow("0037", words, encoding),
      "__attach_version1.0_#00000000": { ...properties({ 3001: "A" }, [], 8), "__substg1.0_3701000D": inner },
    });
    expect(await textOf(file)).toBe(
      `Subject: ${words}\n\n[attached message: A]\n${words}\n[end of attached message]\n`,
    );
  },
);

test("words that are struck in an Outlook message's formatted body never read as live", async () => {
  const html =
    "{\\rtf1\\fromhtml1 {\\*\\htmltag <p>}Pay {\\*\\htmltag <s>}\\htmlrtf{\\b x\\htmlrtf0 900\\htmlrtf}\\htmlrtf0{\\*\\htmltag </s>}600}";
  for (const rtf of ["{\\rtf1 Pay {\\strike 900}600}", html]) {
    const stored = Buffer.from(`\0\0\0\0\0\0\0\0MELA\0\0\0\0${rtf}`);
    const file = compoundFileOf({ ...properties({ 1000: "Pay 900600" }), "__substg1.0_10090102": stored });
    expect(await textOf(file)).toBe("Pay [struck through: 900]600\n");
  }
});

test("the signs before quoted lines are layout, but not one that means more than", async () => {
  const document = await extract("From: a@example.com\n\n> We accept\n> > the offer\n>\n>5 days is late\n");
  expect(document.text).toContain("> We accept\n> > the offer\n>\n>5 days");
  expect(spansOf(document, "layout").map(([, signs]) => signs)).toEqual(["> ", "> > ", ">"]);
});
