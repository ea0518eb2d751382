import type { Tool } from "../tool.ts";
import { bash } from "./bash.ts";
import { compareFiles } from "./compare-files.ts";
import { editFile } from "./edit-file.ts";
import { answerChanges, checkDocument, listChanges } from "./review-tools.ts";
import { prepareToSend, redactFile } from "./sending-tools.ts";
import { writeFile } from "./write-file.ts";

export { commandRule, ruleAllows } from "./command-rules.ts";
export { planUndo, undoLastChange } from "./undo/undo.ts";

export const changeTools: Tool[] = [
  writeFile,
  editFile,
  compareFiles,
  listChanges,
  answerChanges,
  checkDocument,
  prepareToSend,
  redactFile,
  bash,
];
