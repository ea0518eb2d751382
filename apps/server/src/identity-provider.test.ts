// Against mocks of the providers' documented rules. `hosted-providers.ts` names the pages that each is made from.
import { afterEach, describe, expect, test, vi } from "vitest";
import { createIdentityProvider } from "./identity-provider.ts";
import { entra, google, type HostedProvider, TENANT } from "./test-support/hosted-providers.ts";

afterEach(() => void vi.unstubAllGlobals());

function connect(hosted: HostedProvider, settings = {}) {
  vi.stubGlobal("fetch", (url, init) => hosted.answer(new Request(url, init)));
  return createIdentityProvider({ ...hosted.env, ...settings });
}

async function signIn(hosted: HostedProvider, outcome) {
  const provider = connect(hosted);
  const { deviceCode } = await provider.start();
  expect(await provider.poll(deviceCode)).toBe("pending");
  hosted.decide(outcome);
  return provider.poll(deviceCode);
}

const ADMITTED = { email: "counsel@example.com" };
const refused = (reason: string) => ({ refused: expect.stringContaining(reason) });

describe("Entra ID (learn.microsoft.com/entra/identity-platform/id-token-claims-reference)", () => {
  const OTHER = "bbbbcccc-1111-dddd-2222-eeee3333ffff";
  const GUEST = { idp: `https://sts.windows.net/${OTHER}/` };
  const CLAIMED = { email: "counsel@example.com", preferred_username: "counsel@example.com" };

  test.for([
    ["a member with no mailbox", { preferred_username: "Counsel@Example.com" }, ADMITTED],
    [
      "a member whose token names the tenant as its provider",
      { ...CLAIMED, idp: `https://sts.windows.net/${TENANT}/` },
      ADMITTED,
    ],
    ["a member who claims a colleague's email", { ...CLAIMED, email: "partner@example.com" }, ADMITTED],
    ["a verified email", { ...CLAIMED, preferred_username: "c@firm.onmicrosoft.com", xms_edov: true }, ADMITTED],
    ["an unverified email", { ...CLAIMED, preferred_username: "c@firm.onmicrosoft.com" }, refused("domain")],
    ["an email stated to be unverified", { email: CLAIMED.email, xms_edov: false }, refused("domain")],
    ["a guest who claims the firm's address", { ...CLAIMED, ...GUEST }, refused("not a member")],
    ["a guest known by acct alone", { ...CLAIMED, acct: 1 }, refused("not a member")],
    ["a guest whose own tenant owns the domain", { ...CLAIMED, ...GUEST, xms_edov: true }, ADMITTED],
    ["a personal account", { ...CLAIMED, idp: "live.com", xms_edov: true }, refused("personal")],
    ["someone who declines", "authorization_declined", refused("authorization_declined")],
    ["someone who is too late", "expired_token", refused("expired_token")],
  ])("under the firm's tenant: %s", async ([, outcome, verdict]) => {
    expect(await signIn(entra(), outcome)).toEqual(verdict);
  });

  test("under the issuer that all tenants share, only xms_edov admits anyone", async () => {
    const shared = () => entra({ authority: "organizations" });
    for (const tid of [OTHER, TENANT]) expect(await signIn(shared(), { ...CLAIMED, tid })).toEqual(refused("xms_edov"));
    expect(await signIn(shared(), { ...CLAIMED, tid: OTHER, xms_edov: false })).toEqual(refused("xms_edov"));
    expect(await signIn(shared(), { ...CLAIMED, xms_edov: true })).toEqual(ADMITTED);
  });

  test("a token of another tenant, for another client or with a wrong signature is not accepted", async () => {
    for (const wrong of [{ tid: OTHER }, { aud: "other" }, { forged: true }])
      await expect(signIn(entra(), { ...CLAIMED, xms_edov: true, ...wrong })).rejects.toThrow("provider failed");
  });

  test("a wrong registration is reported with Microsoft's own number", async () => {
    await expect(connect(entra(), { JUNIOR_OIDC_CLIENT_SECRET: "needless" }).start()).rejects.toThrow("AADSTS700025");
  });
});

describe("Google (developers.google.com/identity/protocols/oauth2/limited-input-device)", () => {
  const WORKSPACE = { email: "counsel@example.com", email_verified: true, hd: "example.com" };

  test("the user is sent to verification_url", async () => {
    expect(await connect(google()).start()).toMatchObject({
      verificationUrl: "https://www.google.com/device",
      userCode: "GQVQ-JKEC",
    });
  });

  test.for([
    ["a Workspace account", WORKSPACE, ADMITTED],
    ["a token with the issuer's short name", { ...WORKSPACE, iss: "accounts.google.com" }, ADMITTED],
    ["a personal account under the firm's address", { ...WORKSPACE, hd: undefined }, refused("Workspace")],
    ["another firm's Workspace", { ...WORKSPACE, hd: "example.net" }, refused("Workspace")],
    ["an unverified address", { ...WORKSPACE, email_verified: false }, refused("email_verified")],
    ["someone who declines", "access_denied", refused("access_denied")],
    ["a poll that comes too soon", "slow_down", "slow-down"],
  ])("%s", async ([, outcome, verdict]) => {
    expect(await signIn(google(), outcome)).toEqual(verdict);
  });

  test("a token of another issuer, or with a wrong signature under either name, is not accepted", async () => {
    for (const wrong of [{ iss: "example.com" }, { forged: true }, { forged: true, iss: "accounts.google.com" }])
      await expect(signIn(google(), { ...WORKSPACE, ...wrong })).rejects.toThrow("provider failed");
  });
});

test("a web filter in front of the provider is named in the operator's log", async () => {
  const page = async () => new Response("<h1>Blocked</h1>", { status: 403, headers: { "content-type": "text/html" } });
  await expect(connect({ ...entra(), answer: page }).start()).rejects.toThrow("web filter blocked");
});
