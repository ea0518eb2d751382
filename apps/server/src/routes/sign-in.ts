import {
  challengeRequestSchema,
  challengeSchema,
  createAccountSchema,
  serverError,
  signOnPollRequestSchema,
  signOnPollSchema,
  signOnStartSchema,
  tokenRequestSchema,
  tokenSchema,
} from "@junior-sealed/protocol";
import {
  claimSignOnPoll,
  closeSignOn,
  createAccount,
  createInvitation,
  issueChallenge,
  issueToken,
  openSignOn,
  slowSignOn,
} from "@junior-sealed/server-store";
import { jsonBody, type Route, route } from "../http/route.ts";
import type { Services } from "../services.ts";

export function signInRoutes({ db, identityProvider, log }: Services): Route[] {
  return [
    route(
      "POST /v1/accounts",
      { summary: "Make an account from an invitation", guard: "anonymous", request: jsonBody(createAccountSchema) },
      async ({ readBody }) => createAccount(db, await readBody()),
    ),

    route(
      "POST /v1/challenges",
      {
        summary: "Get a one-use challenge",
        guard: "anonymous",
        request: jsonBody(challengeRequestSchema),
        response: challengeSchema,
      },
      async ({ readBody }) => ({ challenge: await issueChallenge(db, (await readBody()).keyId) }),
    ),

    route(
      "POST /v1/tokens",
      {
        summary: "Trade a signed challenge for a token",
        guard: "anonymous",
        request: jsonBody(tokenRequestSchema),
        response: tokenSchema,
      },
      async ({ readBody }) => issueToken(db, await readBody()),
    ),

    // Single sign-on proves who someone is. It yields an invitation, never a key.
    route(
      "POST /v1/sign-on",
      { summary: "Start a single sign-on", guard: "signOn", response: signOnStartSchema },
      async () => {
        if (!identityProvider) throw serverError("sign_on_unavailable");
        const { deviceCode, ...shown } = await identityProvider.start();
        return { ...shown, handle: await openSignOn(db, { deviceCode, ...shown }) };
      },
    ),

    route(
      "POST /v1/sign-on/poll",
      {
        summary: "Ask for a sign-on's invitation",
        guard: "anonymous",
        request: jsonBody(signOnPollRequestSchema),
        response: signOnPollSchema,
      },
      async ({ readBody }) => {
        const { handle } = await readBody();
        if (!identityProvider) throw serverError("sign_on_unavailable");
        const deviceCode = await claimSignOnPoll(db, handle);
        const answer = deviceCode === undefined ? "pending" : await identityProvider.poll(deviceCode);
        if (answer === "slow-down") await slowSignOn(db, handle);
        if (answer === "pending" || answer === "slow-down") return { invite: null };
        await closeSignOn(db, handle);
        if ("refused" in answer) {
          log.info({ reason: answer.refused }, "sign-on refused");
          throw serverError("sign_on_refused");
        }
        return { invite: await createInvitation(db, { email: answer.email, fromSignOn: true }) };
      },
    ),
  ];
}
