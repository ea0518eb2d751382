// The skills that come with the product. One of the same name in the user's library takes its place.
import type { Skill } from "@junior-sealed/local-tools";

export const SHIPPED_SKILLS: Skill[] = [
  {
    name: "triage-an-nda",
    description: "Whether an NDA can be signed as it is, and what to change if not.",
    instructions: `Read the whole NDA. If the library has an NDA playbook, its positions replace the ones below.
Work out whether we mainly disclose, mainly receive, or both. If that is unclear, say what you assumed.
Check each of these, and quote the words:
1. Whether the duties are mutual, and whether the purpose is narrow enough.
2. The usual exclusions: public, already known, received from another, developed independently.
3. Whether disclosure is allowed when the law compels it, and to advisers and affiliates.
4. How long the agreement lasts, and how long the duties last after it.
5. Return or destruction, and whether backups and legal records may be kept.
6. Anything that does not belong in an NDA: a non-compete, non-solicit, exclusivity, standstill, residuals clause, licence, assignment of rights, indemnity or fixed damages.
7. Governing law and courts.
Start with one verdict: sign, sign after small changes, or needs a lawyer's review. Then list only the points that need attention, each with replacement wording.`,
  },
  {
    name: "list-key-dates",
    description: "Every deadline, renewal and notice date, worked out and in order.",
    instructions: `Read the contract with its schedules and any amendments in the folder.
Find every date and period: start, expiry, renewal, last day to give notice, break rights, price reviews, payments, deliveries and what survives the end.
For each, work out the calendar date and show the sum. Apply the contract's own definition of days, and its rule on when a notice counts as received.
Never guess a missing date, such as that of signature. Give the formula, and say what is needed.
Answer with a table in date order: date, what happens or must be done, who must act, what follows if it is missed, and the clause. Above it, point out anything that falls within ninety days of today or has already passed.`,
  },
  {
    name: "trace-amendments",
    description: "What a contract says today, after all its amendments and side letters.",
    instructions: `Search the whole folder, emails and their attachments included, for amendments, side letters, order forms and notices that refer to this contract or its parties.
List them in the order in which they took effect. Say which appear to be unsigned drafts, and name any that is referred to but missing.
Read the contract's clauses on variation and on order of precedence.
For each clause that was changed, give the original words, each change with its source, and the position today. Do not put quotation marks around wording that you have pieced together.
End with any conflict between the documents, and any change that may not have met the variation clause.`,
  },
  {
    name: "check-change-of-control",
    description: "Which contracts need consent, or can be ended, if the business is sold.",
    instructions: `Establish which party is being sold, and whether by a sale of shares or of assets. Ask if you were not told.
Call reviewTable on the contracts, with questions that name that party:
- Who is the counterparty?
- Does a change of control, merger or sale of the party need consent or notice, or let the counterparty terminate?
- May the party assign or transfer the contract without consent?
- May the counterparty terminate for convenience, and on what notice?
- Does any exclusivity, non-compete or most-favoured term bind the party's affiliates?
Read the clause yourself wherever a quotation was not found, and match each amendment to its contract, since the table reads each file alone.
Report in four groups: consent needed, counterparty may terminate, notice only, and nothing found. End with every file that could not be reviewed.`,
  },
];
