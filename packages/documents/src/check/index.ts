export { checkDocument, describeFinding, newFindings } from "./check-document.ts";
export type { Finding } from "./clauses.ts";
