// The only ways that anything leaves the app unsealed. Each follows a click on a warning that says so.
import { exportReviewTable } from "@junior-sealed/agent/review-table";
import { z } from "zod";
import { anyTime, type Call, inConversation, unlocked } from "../procedure.ts";

/** With `download`, the page saves the file itself. */
export interface Saved {
  saved: boolean;
  download?: { name: string; base64: string };
}

const EXTENSIONS = { docx: "docx", markdown: "md", csv: "csv", xlsx: "xlsx" } as const;

async function save({ session, signal }: Call, name: string, bytes: Uint8Array): Promise<Saved> {
  if (signal.aborted) return { saved: false };
  const { shell } = session.options;
  if (shell?.saveFile) return { saved: await shell.saveFile(name, bytes, signal) };
  return { saved: true, download: { name, base64: Buffer.from(bytes).toString("base64") } };
}

export const unsealed = {
  export: unlocked(
    inConversation.extend({ format: z.enum(["docx", "markdown", "csv", "xlsx"]), toolResults: z.boolean().optional() }),
    async ({ id, format, toolResults }, call) => {
      const { agent } = call;
      const isTable = format === "csv" || format === "xlsx";
      const bytes = isTable
        ? await exportReviewTable(agent, id, format)
        : await agent.export(id, { format, toolResults });
      // Never the title: a browser keeps the names of its downloads, and a system those of recent files.
      const name = `${isTable ? "Review table" : "Conversation"} ${new Date().toLocaleDateString("sv")}`;
      return save(call, `${name}.${EXTENSIONS[format]}`, bytes);
    },
  ),

  saveRecoveryKey: unlocked(z.object({ recoveryKey: z.string().max(200) }), ({ recoveryKey }, call) => {
    const server = call.agent.identity().serverUrl;
    const lines = ["Junior Sealed recovery key", "", recoveryKey, "", ...(server ? [`Server: ${server}`] : [])];
    const warning = "Whoever has this key can read your Conversations. Keep it away from this computer.";
    return save(call, "Junior Sealed recovery key.txt", Buffer.from([...lines, warning, ""].join("\r\n")));
  }),

  /** Sign-on needs it before there is an account. */
  openLink: anyTime(z.object({ url: z.url({ protocol: /^(https?|mailto)$/ }) }), async ({ url }, { session }) =>
    session.options.shell?.openLink?.(url),
  ),
};
