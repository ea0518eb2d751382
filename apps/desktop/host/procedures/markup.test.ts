import { expect, test } from "vitest";
import { Changes } from "../changes.ts";
import { markup } from "./markup.ts";

const OWN_CALL = { toolName: "answerChanges", input: { path: "Draft.docx", accept: ["1"] } };

/** Clicks Accept, with things standing as given by the time that the Turn asks for approval. */
async function accept({ directCall = OWN_CALL, stamp = "shown", caution = undefined }) {
  const now = { stamp: "shown", events: [] };
  const conversation = {
    events: now.events,
    overview: async () => ({}),
    reader: async () => ({ fileOnDisk: async () => now }),
  };
  let decision: unknown;
  function begin(_conversation, _work, onApproval) {
    now.stamp = stamp;
    now.events.push({ type: "turn_started", content: { directCall } });
    const run = { activity: () => ({}), result: undefined, done: undefined };
    run.done = onApproval({ proposal: { kind: "write" }, caution }).then((answer) => {
      decision = answer;
      const isOwn = directCall === OWN_CALL;
      run.result =
        answer || !isOwn ? { status: "completed", toolResult: { status: "ok" } } : { status: "awaiting_approval" };
    });
    return run;
  }
  const app = { open: async () => conversation, isRunning: () => false, changes: new Changes(), begin };
  const ended = new AbortController();
  const call = { session: { unlockedApp: () => app }, signal: ended.signal, emit() {} };
  const input = { id: "0".repeat(32), path: "Draft.docx", stamp: "shown", answers: { accept: ["1"] } };
  const { status } = await markup.answerChanges.run(input, call as never).finally(() => ended.abort());
  return { decision, status };
}

test("a click on Accept approves its own call on the file that was shown", async () => {
  expect(await accept({})).toEqual({ decision: "once", status: "saved" });
});

test.for([{ stamp: "saved again" }, { caution: "Look again." }])(
  "the user is asked after all with %j",
  async (change) => {
    expect(await accept(change)).toEqual({ decision: undefined, status: "awaiting_approval" });
  },
);

test("a click neither approves another Turn's change nor takes that Turn's result for its own", async () => {
  const directCall = { ...OWN_CALL, input: { ...OWN_CALL.input, accept: ["2"] } };
  expect(await accept({ directCall })).toEqual({ decision: undefined, status: "unknown" });
});
