import { type SignOnStart, serverError, signOnPollRequestSchema } from "@junior-sealed/protocol";
import { claimSignOnPoll, closeSignOn, createInvitation, openSignOn, slowSignOn } from "@junior-sealed/server-store";
import type { App } from "../http/guards.ts";
import { readJson } from "../http/input.ts";
import type { Services } from "../services.ts";

/** Signing in proves who someone is. It yields an invitation, never a key. */
export function signOnRoutes(app: App, { db, guards, identityProvider, log }: Services): void {
  app.post("/v1/sign-on", guards.signOn, async (c) => {
    if (!identityProvider) throw serverError("sign_on_unavailable");
    const { deviceCode, ...shown } = await identityProvider.start();
    return c.json({ ...shown, handle: await openSignOn(db, { deviceCode, ...shown }) } satisfies SignOnStart);
  });

  app.post("/v1/sign-on/poll", guards.anonymous, async (c) => {
    const { handle } = await readJson(c, signOnPollRequestSchema);
    if (!identityProvider) throw serverError("sign_on_unavailable");
    const deviceCode = await claimSignOnPoll(db, handle);
    const answer = deviceCode === undefined ? "pending" : await identityProvider.poll(deviceCode);
    if (answer === "slow-down") await slowSignOn(db, handle);
    if (answer === "pending" || answer === "slow-down") return c.json({ invite: null });
    await closeSignOn(db, handle);
    if ("refused" in answer) {
      log.info({ reason: answer.refused }, "sign-on refused");
      throw serverError("sign_on_refused");
    }
    return c.json({ invite: await createInvitation(db, { email: answer.email, fromSignOn: true }) });
  });
}
