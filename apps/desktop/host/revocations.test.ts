import { JuniorError } from "@junior-sealed/protocol";
import { expect, onTestFinished, test, vi } from "vitest";
import { Revocations } from "./revocations.ts";

const LOST = { deviceId: "lost", name: "Travel laptop", keep: [] };

function revocationsWith(status, revoke) {
  const records = new Map();
  const store = {
    all: async () => [...records.values()],
    get: async (id) => records.get(id),
    set: async (id, value) => void (value ? records.set(id, value) : records.delete(id)),
  };
  const agent = {
    identity: () => ({ deviceId: "own" }),
    devices: { statusInLog: () => status, revoke },
    unfinished: { revocations: store },
  };
  const locking = new AbortController();
  onTestFinished(() => locking.abort());
  return new Revocations(agent, locking.signal);
}

test.for([
  ["device_not_found", "live", 1],
  ["invalid_arguments", "live", 1],
  ["device_not_found", "unknown", 0],
])("after %s about a device that is %s in the signed log, %i warning stays", async ([code, status, warnings]) => {
  const revocations = revocationsWith(status, () => Promise.reject(new JuniorError(code, "Refused.")));
  await expect(revocations.revoke(LOST)).rejects.toMatchObject({ code });
  expect(await revocations.owed()).toHaveLength(warnings);
});

test("a revocation stays in sight until all history is resealed", async () => {
  const revoke = vi.fn().mockResolvedValueOnce({ complete: false }).mockResolvedValue({ complete: true });
  const revocations = revocationsWith("revoked", revoke);
  await revocations.revoke(LOST);
  expect(await revocations.owed()).toMatchObject([
    { cutOff: true, problem: { message: expect.stringContaining("Finish this") } },
  ]);
  await revocations.retryAll();
  expect(await revocations.owed()).toEqual([]);
});
