// Fictional documents for the tour and for a first try. The companies do not exist, and none of this is legal advice.
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";

const MUTUAL_NDA = `# Mutual Non-Disclosure Agreement

This Agreement is made on 3 February 2026 between Larkspur Analytics Ltd (“Larkspur”) and Tidewater Freight Systems Inc. (“Tidewater”), so that they can explore a joint routing product (the “Purpose”). It is a fictional sample.

1. **Confidential Information**
   1. “Confidential Information” means anything that one party discloses to the other for the Purpose and that a reasonable person would treat as private.
   2. It does not include what the recipient can show:
      1. was already public, through no fault of its own;
      2. it already knew, free of any duty of confidence; or
      3. it developed without using the other party's information.
2. **Duties**
   1. The recipient shall use Confidential Information for the Purpose alone, and share it only with staff and advisers who need it and are bound to protect it.
   2. Within ten business days of a written request, the recipient shall return or destroy every copy.
3. **Term**
   1. This Agreement lasts for two years. The duties in clause 2 continue for seven years after it ends.
   2. Either party may terminate this Agreement by giving thirty days' written notice.
4. **Liability**
   1. Neither party's liability for a breach of confidence is limited.
5. **Governing Law**
   1. This Agreement is governed by the law of England and Wales, whose courts have exclusive jurisdiction.
`;

const SERVICES_AGREEMENT = `# Master Services Agreement

This Agreement is made on 12 March 2026 between Larkspur Analytics Ltd (the “Customer”) and Quillfeather Hosting GmbH (the “Supplier”). It is a fictional sample.

1. **Services**
   1. The Supplier shall host the Customer's routing platform and keep it available for 99.9% of each month.
   2. The Supplier shall not subcontract the Services without the Customer's prior written consent.
2. **Fees**
   1. The Customer shall pay the fees in the Schedule within forty-five days of a valid invoice.
   2. The fees are fixed for the Initial Term.
3. **Data**
   1. The Supplier shall tell the Customer of any personal data breach within twenty-four hours of learning of it.
   2. The Supplier shall not use the Customer's data to train any model.
4. **Term and Termination**
   1. This Agreement lasts for three years (the “Initial Term”), and then renews for one year at a time.
   2. The Customer may terminate this Agreement for convenience by giving sixty days' written notice.
   3. Either party may terminate this Agreement at once if the other:
      1. commits a material breach and fails to remedy it within thirty days of notice; or
      2. becomes insolvent.
5. **Liability**
   1. Each party's total liability is limited to twice the fees paid in the twelve months before the claim.
   2. That limit does not apply to a breach of clause 3, to fraud, or to death or personal injury.
6. **Governing Law**
   1. This Agreement is governed by the law of England and Wales.

## Schedule

| Service | Monthly fee | Support hours |
| --- | --- | --- |
| Production hosting | EUR 18,400 | At all times |
| Test environment | EUR 2,150 | Business days |
`;

/** What the Supplier changed in its draft with tracking on. */
const TRACKED_BY_SUPPLIER = [
  { oldText: "within forty-five days of a valid invoice", newText: "within fourteen days of a valid invoice" },
  {
    oldText: "limited to twice the fees paid in the twelve months",
    newText: "limited to half the fees paid in the twelve months",
    comment: "Our insurers will not cover more than this.",
  },
];

/** And what it changed with tracking off, for a comparison to find. */
const UNTRACKED_BY_SUPPLIER = {
  from: "sixty days' written notice",
  to: "one hundred and eighty days' written notice",
};

const PLAYBOOK = `# Contract Playbook

Larkspur Analytics Ltd's positions when it buys services or signs a non-disclosure agreement. It is a fictional sample.

| Topic | Our position | Furthest we go |
| --- | --- | --- |
| Payment | Forty-five days from a valid invoice | Thirty days |
| Termination for convenience | On sixty days' notice | Ninety days |
| Liability cap | Twice the yearly fees, with no cap for data breaches | The yearly fees |
| Breach notice | Within twenty-four hours | Forty-eight hours |
| Confidentiality period | Three years after the agreement ends | Five years |
| Governing law | England and Wales | Ireland |
`;

/** Writes the fictional sample contracts into `folder` and returns their names. A file that is already there is kept. */
export async function writeSamples(folder: string): Promise<string[]> {
  const { markdownToDocx } = await import("@junior-sealed/documents/write");
  const { editDocx } = await import("@junior-sealed/documents/edit");
  const theirs = "Services Agreement - supplier's draft.docx";
  const quietlyChanged = markdownToDocx(
    SERVICES_AGREEMENT.replace(UNTRACKED_BY_SUPPLIER.from, UNTRACKED_BY_SUPPLIER.to),
  );
  const tracking = { name: theirs, author: "Supplier's counsel", date: new Date("2026-03-19T10:00:00Z") };
  const files = {
    "Mutual NDA.docx": markdownToDocx(MUTUAL_NDA),
    "Playbook.docx": markdownToDocx(PLAYBOOK),
    "Services Agreement - our draft.docx": markdownToDocx(SERVICES_AGREEMENT),
    [theirs]: editDocx(quietlyChanged, TRACKED_BY_SUPPLIER, tracking).bytes,
  };
  await mkdir(folder, { recursive: true });
  for (const [name, bytes] of Object.entries(files)) {
    await writeFile(join(folder, name), bytes, { flag: "wx" }).catch((error) => {
      if (error.code !== "EEXIST") throw error;
    });
  }
  return Object.keys(files);
}
