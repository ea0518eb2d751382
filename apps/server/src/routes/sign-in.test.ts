import { signOnStartSchema } from "@junior-sealed/protocol";
import { expect, test } from "vitest";
import { type Answer, Device, send } from "../test-support/device.ts";
import { logIn, startIdentityProvider } from "../test-support/identity-provider.ts";
import { type Team, useCluster } from "../test-support/servers.ts";

const { team } = useCluster();

const teamWithSignOn = async (): Promise<Team> => team({ env: await startIdentityProvider() });

async function signOn({ url }: Team, login: string): Promise<Answer> {
  const started = signOnStartSchema.parse((await send(url, "POST /sign-on")).json);
  await logIn(started, login);
  return send(url, "POST /sign-on/poll", { handle: started.handle });
}

test("signing in yields one invitation, on any replica, and one account a person", async () => {
  const servers = await teamWithSignOn();
  const started = signOnStartSchema.parse((await send(servers.url, "POST /sign-on")).json);
  const { url } = await servers.replica();
  const poll = (): Promise<Answer> => send(url, "POST /sign-on/poll", { handle: started.handle });
  expect((await poll()).json).toEqual({ invite: null });
  await logIn(started, "Counsel@Example.com");
  await servers.query("update junior_sign_ons set next_poll_at = now() - interval '1 second'");
  const { invite } = (await poll()).json;
  expect((await poll()).code).toBe("sign_on_refused");
  const spare = (await signOn(servers, "counsel@example.com")).json.invite;
  const device = await Device.enrol(url, invite);
  expect(await servers.admin.accounts()).toMatchObject([{ id: device.accountId, email: "counsel@example.com" }]);
  await expect(Device.enrol(url, spare)).rejects.toThrow("account_exists");
  expect((await signOn(servers, "counsel@example.com")).code).toBe("account_exists");
});

test("an unverified address, or one outside the allowed domains, gets nothing", async () => {
  const servers = await teamWithSignOn();
  for (const login of ["unverified@example.com", "a@example.net", "a@notexample.com", "a@example.com@example.net"]) {
    expect((await signOn(servers, login)).code, login).toBe("sign_on_refused");
  }
  expect((await signOn(servers, "a@example.org")).json.invite).toBeTypeOf("string");
  await expect(servers.replica({ JUNIOR_OIDC_DOMAINS: "" })).rejects.toThrow("JUNIOR_OIDC_DOMAINS");
});
