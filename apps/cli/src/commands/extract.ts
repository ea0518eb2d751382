import { type Problem, problemOf } from "@junior-sealed/agent";
import { extractFile } from "@junior-sealed/local-tools";
import type { Command } from "commander";
import { command } from "../command.ts";
import type { Output } from "../terminal/output.ts";

type Extracted = { path: string } & ({ text: string } | { error: Problem });

export function addExtractCommand(program: Command, output: Output): void {
  command(
    program,
    "extract <files...>",
    "Print the text that the agent would read. Needs no vault and stores nothing",
    "extract NDA.docx Lease.pdf",
  ).action(async (paths: string[]) => {
    const extract = (path: string): Promise<Extracted> =>
      extractFile(path, { onProgress: (message) => output.note(["dim", message]) }).then(
        ({ text }) => ({ path, text }),
        (error) => ({ path, error: problemOf(error) }),
      );
    const results: Extracted[] = [];
    // All are queued at once, so that one slow scan leaves no core idle.
    for (const pending of paths.map(extract)) {
      const result = await pending;
      results.push(result);
      if ("error" in result) {
        output.exitCode = 1;
        if (!output.json) output.failure(result.error);
        continue;
      }
      if (paths.length > 1) output.line(["bold", `==> ${result.path} <==`]);
      output.write(result.text);
      output.endLine();
    }
    output.result(results);
  });
}
