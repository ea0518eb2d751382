import { type Backend, COMMAND_ENVIRONMENT, type Sandbox, SandboxFault } from "./backend.ts";
import { bubblewrap } from "./bubblewrap.ts";
import { container } from "./container.ts";
import { findEngine } from "./container-engine.ts";
import { findProgram } from "./find-program.ts";
import { seatbelt } from "./seatbelt.ts";

export interface Choice extends Pick<Sandbox, "backend" | "chosenBecause"> {
  /** Throws a `SandboxFault` when the backend is not there to be used. */
  open(): Backend | Promise<Backend>;
}

/** The backend that the setting asks for. One that turns out not to work is never replaced by another. */
export function chooseBackend(env: NodeJS.ProcessEnv, platform: NodeJS.Platform): Choice {
  const setting = env.JUNIOR_SANDBOX || "native";
  if (setting !== "native" && setting !== "container") {
    return none(`JUNIOR_SANDBOX is "${setting}", which names no sandbox.`, "Set it to native or container.");
  }
  if (platform !== "linux" && platform !== "darwin") {
    return platform === "win32"
      ? none("Junior Sealed has no sandbox for Windows.", "To run commands, install Junior Sealed inside WSL 2.")
      : none(`Junior Sealed has no sandbox for ${platform}.`, "To run commands, use Linux or macOS.");
  }
  if (setting === "container") {
    const engine = findEngine(env);
    if (!engine) {
      return none(
        "JUNIOR_SANDBOX is container, but neither podman nor docker is installed.",
        "Install one of them, or set JUNIOR_SANDBOX=native.",
      );
    }
    return {
      backend: engine.name,
      chosenBecause: `JUNIOR_SANDBOX is container, and ${engine.name} is installed.`,
      open: () => container(engine, env.JUNIOR_SANDBOX_IMAGE),
    };
  }
  const because = env.JUNIOR_SANDBOX ? "JUNIOR_SANDBOX is native" : "The default sandbox is native";
  return platform === "linux"
    ? { backend: "bubblewrap", chosenBecause: `${because}, which on Linux is bubblewrap.`, open: () => bubblewrap(env) }
    : { backend: "seatbelt", chosenBecause: `${because}, which on macOS is Seatbelt.`, open: seatbelt };
}

function none(problem: string, fix: string): Choice {
  return {
    backend: "none",
    chosenBecause: "No sandbox fits this system and its settings.",
    open: () => Promise.reject(new SandboxFault(problem, fix)),
  };
}

/** What a model reaches for when it works on documents. Each wrong guess costs the user an approval. */
const PROGRAMS = ["python3", "node", "perl", "awk", "jq", "zip", "unzip", "pdftotext", "qpdf", "pandoc", "soffice"];

/** Which of those a command would find. Undefined where that is not known, as inside a container's image. */
export function installedPrograms(env: NodeJS.ProcessEnv): string[] | undefined {
  const { backend } = chooseBackend(env, process.platform);
  if (backend !== "bubblewrap" && backend !== "seatbelt") return undefined;
  return PROGRAMS.filter((name) => findProgram(name, COMMAND_ENVIRONMENT));
}
