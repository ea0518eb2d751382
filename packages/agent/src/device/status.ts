import {
  collectReceipts,
  inspectVault,
  listDevices,
  retentionState,
  rotateForErasure,
  wipedError,
} from "@junior-sealed/client-vault";
import type { Sandbox } from "@junior-sealed/local-tools";
import {
  clockProblem,
  ERASURE_PROBLEMS,
  type ErasureProblem,
  JuniorError,
  type Policy,
  type RetentionState,
} from "@junior-sealed/protocol";
import { type Problem, problemOf } from "../problem.ts";
import { type ChosenModel, chooseModel, probeModel } from "./model-route.ts";
import type { ThisDevice } from "./this-device.ts";

type Check = { ok: true } | { ok: false; problem: Problem };

export interface ModelDescription {
  route: ChosenModel["route"];
  name: string;
  audience: string;
}

export type SandboxStatus = Pick<Sandbox, "backend" | "chosenBecause"> &
  ({ passed: true } | { passed: false; problem: string; fix: string });

/** What is configured, and what actually works. */
export interface Status {
  accountId: string | null;
  deviceId: string;
  /** `url` is null for the embedded server. */
  server: { url: string | null } & Check;
  model: Partial<ModelDescription> & Check;
  vault: { path: string; protection: string; recoveryKeyUnseen: boolean };
  sandbox: SandboxStatus;
  /** `suspended` devices are cut off at the server, but their keys are good until they are revoked. */
  rotation: { generation: number | null; inProgress: boolean; suspended: { id: string; name: string }[] };
  /** An auditor compares this key with the one in a bundle. */
  audit: { publicKey: string | null } & Check;
  policy: Policy | null;
  /** Whether deletion reaches backups, and how soon. `rotationOwed` while older Conversations are not covered. */
  erasure: { on: boolean; withinSeconds: number | null; rotationOwed: boolean } & Check;
  /** Fails while nothing is purged because the server doubts its clock. */
  clock: Check;
}

const failed = (error: JuniorError): Check => ({ ok: false, problem: problemOf(error) });

function erasureStatus(erasure: RetentionState["erasure"]): Status["erasure"] {
  if (!erasure) return { on: false, withinSeconds: null, rotationOwed: false, ok: true };
  const { withinSeconds, problem, rotationOwed } = erasure;
  const known = problem !== null && Object.hasOwn(ERASURE_PROBLEMS, problem);
  const words = known ? ERASURE_PROBLEMS[problem as ErasureProblem] : "Erasure has stopped. Tell your administrator.";
  const working: Check = problem === null ? { ok: true } : failed(new JuniorError("erasure_stopped", words));
  return { on: true, withinSeconds, rotationOwed: rotationOwed !== null, ...working };
}

async function check(work: () => Promise<unknown>): Promise<Check> {
  try {
    await work();
    return { ok: true };
  } catch (error) {
    return { ok: false, problem: problemOf(error) };
  }
}

export function describeModel({ route, model, audience }: ChosenModel): ModelDescription {
  return { route, name: `${model.info.provider}/${model.info.model}`, audience };
}

export async function sandboxStatus({ sandbox }: ThisDevice, policy: Policy | null): Promise<SandboxStatus> {
  const { backend, chosenBecause, ...result } = await sandbox();
  if (policy?.allowBash === false) {
    return {
      backend,
      chosenBecause,
      passed: false,
      problem: "Your organisation's policy turns commands off.",
      fix: "Ask your administrator.",
    };
  }
  return { backend, chosenBecause, ...(result.passed ? { passed: true } : result) };
}

export async function statusOf(device: ThisDevice): Promise<Status> {
  const { account, env } = device;
  let suspended: Status["rotation"]["suspended"] = [];
  let retention: RetentionState = { erasure: null, clockDoubt: null };
  const server = await check(async () => {
    await rotateForErasure(account);
    retention = await retentionState(account);
    suspended = (await listDevices(account)).flatMap(({ id, name, status }) =>
      status === "suspended" ? { id, name } : [],
    );
  });
  let described: ModelDescription | undefined;
  const probe = async (): Promise<void> => {
    const chosen = await chooseModel(account, env);
    described = describeModel(chosen);
    await probeModel(chosen, device);
  };
  const state = server.ok ? account.view.state : undefined;
  const [model, audit, sandbox] = await Promise.all([
    server.ok ? check(probe) : server,
    server.ok ? check(() => collectReceipts(account, [])) : server,
    sandboxStatus(device, state?.policy ?? null),
  ]);
  // A verified revocation has just erased the vault, and there is nothing left to describe.
  if (inspectVault(account.vault.home) === "revoked") throw wipedError();
  const [enrolment, log] = [account.vault.read(), account.pinnedLog()];
  return {
    accountId: log?.accountId ?? null,
    deviceId: account.identity.id,
    server: { url: account.serverUrl, ...server },
    model: { ...described, ...model },
    vault: {
      path: account.vault.home,
      protection: inspectVault(account.vault.home),
      recoveryKeyUnseen: Boolean(enrolment?.unseenRecoveryKey),
    },
    sandbox,
    rotation: { generation: log?.generation ?? null, inProgress: state?.rotating ?? false, suspended },
    audit: { publicKey: enrolment?.audit?.publicKey ?? null, ...audit },
    policy: state?.policy ?? null,
    erasure: server.ok ? erasureStatus(retention.erasure) : { ...erasureStatus(null), ...server },
    clock: retention.clockDoubt ? failed(clockProblem(retention.clockDoubt)) : server,
  };
}
