import { COMMAND_ENVIRONMENT } from "./backend.ts";
import { chooseBackend } from "./choose-backend.ts";
import { findProgram } from "./find-program.ts";

/** What a model reaches for when it works on documents. Each wrong guess costs the user an approval. */
const PROGRAMS = ["python3", "node", "perl", "awk", "jq", "zip", "unzip", "pdftotext", "qpdf", "pandoc", "soffice"];

/** Which of those a command would find. Undefined where that is not known, as inside a container's image. */
export function installedPrograms(env: NodeJS.ProcessEnv): string[] | undefined {
  const { backend } = chooseBackend(env, process.platform);
  if (backend !== "bubblewrap" && backend !== "seatbelt") return undefined;
  return PROGRAMS.filter((name) => findProgram(name, COMMAND_ENVIRONMENT));
}
