import { extname } from "node:path";
import { JuniorError, type Proposal } from "@junior-sealed/protocol";
import { type Folders, resolveDocument } from "../folder/resolve-path.ts";
import { type DocumentJob, jobOf } from "../reading/document-bytes.ts";
import type { Tool, ToolContext } from "../tool.ts";
import type { CallOptions } from "../toolbox-api.ts";
import { WorkerPool, workerUrl } from "../workers/worker-pool.ts";
import type { ChangeJobs } from "./change-worker.ts";
import type { Plan } from "./plan.ts";
import { save } from "./save.ts";
import { findTarget, type Target } from "./target.ts";
import { hashOf } from "./undo/entry.ts";

export const changePool = new WorkerPool<ChangeJobs>(workerUrl("change-worker", import.meta.url), { size: 2 });

/** An approval is one event, of 4 MiB at most, and must show the whole change. */
const LARGEST_PROPOSAL_BYTES = 3 * 2 ** 20;

/** The file that a tool reads, when it may save its result in place or as a copy of the same kind. */
export function sourceFor(
  folders: Folders,
  { path, output }: { path: string; output?: string | undefined },
  target: Target,
): DocumentJob {
  // Its refusal suggests similar names.
  const source = jobOf(resolveDocument(folders, path));
  if (output === undefined) return { ...source, path: target.path };
  if (source.real === target.real) {
    throw new JuniorError("invalid_arguments", `The copy would replace ${target.path} itself. Give it another name.`);
  }
  if (extname(source.path).toLowerCase() !== extname(target.path).toLowerCase()) {
    throw new JuniorError(
      "invalid_arguments",
      `The copy is the same kind of file, so its name must end in ${extname(source.path)} too.`,
    );
  }
  return source;
}

/** The two halves of a tool that writes one file: `propose` works the write out, and `run` makes that very write. */
export function plannedWrite<Args extends object>(
  pathOf: (args: Args) => string,
  makePlan: (args: Args, target: Target, context: ToolContext, call: CallOptions) => Promise<Plan>,
): Required<Pick<Tool<Args>, "propose" | "run">> {
  // The toolbox proposes again just before `run`, with the same object, and has compared the result with the approval.
  const plans = new WeakMap<Args, { plan: Plan; basis: string }>();
  return {
    async propose(args, context, call): Promise<Proposal> {
      const target = findTarget(context.root, pathOf(args));
      const plan = await makePlan(args, target, context, call);
      const { path, changes } = plan;
      if (Buffer.byteLength(JSON.stringify(changes)) > LARGEST_PROPOSAL_BYTES) {
        throw new JuniorError(
          "file_too_large",
          `The change to ${path} is too large to show for approval (3 MiB at most). Make it in parts.`,
        );
      }
      // With the arguments, since Markdown can differ in its formatting alone.
      const basis = hashOf(JSON.stringify([path, plan.replaces, plan.sources, args]));
      plans.set(args, { plan, basis });
      const summary =
        plan.summary + (target.readOnly ? " The file is marked read-only, and will be changed all the same." : "");
      return {
        kind: "write",
        path,
        summary,
        changes,
        basis,
        ...(plan.warnings?.length && { warnings: plan.warnings }),
      };
    },

    async run(args, context, { approved, signal }) {
      const proposed = plans.get(args);
      if (approved?.kind !== "write" || approved.basis !== proposed?.basis) {
        throw new JuniorError("file_changed", "This is not the change that was approved, so nothing was written.");
      }
      await save(context, proposed.plan, signal);
      return {
        text: proposed.plan.result,
        ...(proposed.plan.details !== undefined && { details: proposed.plan.details }),
      };
    },
  };
}
