import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { SandboxFault } from "./backend.ts";
import { findProgram } from "./find-program.ts";

export interface Engine {
  name: "podman" | "docker";
  program: string;
  env: NodeJS.ProcessEnv;
}

/** What an engine needs to find its settings. It is not given our passphrase or API keys. */
const ENGINE_VARIABLES = /^(PATH|HOME|USER|TMPDIR|(XDG|DBUS|DOCKER|CONTAINERS?)_\w+)$/;

export const ENGINE_TIMEOUT_MS = 30_000;

/** podman if it is installed, else docker. */
export function findEngine(env: NodeJS.ProcessEnv): Engine | undefined {
  const settings = Object.fromEntries(Object.entries(env).filter(([name]) => ENGINE_VARIABLES.test(name)));
  for (const name of ["podman", "docker"] as const) {
    const program = findProgram(name, env);
    if (program) return { name, program, env: settings };
  }
  return undefined;
}

/** What the engine prints for a command of ours. */
export async function ask({ name, program, env }: Engine, args: string[]): Promise<string> {
  try {
    const options = { env, cwd: "/", timeout: ENGINE_TIMEOUT_MS, killSignal: "SIGKILL" } as const;
    return (await promisify(execFile)(program, args, options)).stdout.trim();
  } catch (error) {
    const said = (error as { stderr?: string }).stderr?.trim().slice(-500) || "nothing";
    throw new SandboxFault(
      `${name} is not working. It said: ${said}`,
      `Start ${name} and check that \`${name} info\` works for your user, or set JUNIOR_SANDBOX=native.`,
    );
  }
}

/** The container user who, seen from the host, is us. Files that a command makes then belong to the user. */
export async function containerUser(engine: Engine): Promise<string> {
  const format = engine.name === "podman" ? "{{.Host.Security.Rootless}}" : "{{.SecurityOptions}}";
  const rootless = /^true$|name=rootless/.test(await ask(engine, ["info", "--format", format]));
  return rootless ? "0:0" : `${process.getuid?.()}:${process.getgid?.()}`;
}

/** The id of a local image, so that the image that passed the self-test is the one that runs. */
export async function imageId(engine: Engine, image: string): Promise<string> {
  const format = "{{.Id}} {{json .Config}}";
  const found = await ask(engine, ["image", "inspect", "--format", format, "--", image]).catch(() => {
    throw new SandboxFault(
      `${engine.name} has no image named ${image}, and Junior Sealed never downloads one.`,
      `Run \`${engine.name} pull ${image}\` yourself, or correct JUNIOR_SANDBOX_IMAGE.`,
    );
  });
  const split = found.indexOf(" ");
  if (Object.keys(JSON.parse(found.slice(split))?.Volumes ?? {}).length > 0) {
    throw new SandboxFault(
      `The image ${image} declares a volume, where a command could leave document text on disk.`,
      "Set JUNIOR_SANDBOX_IMAGE to an image without a VOLUME.",
    );
  }
  return found.slice(0, split);
}
