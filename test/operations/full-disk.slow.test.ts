import { chownSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { openAdmin, startServer } from "@junior-sealed/server";
import { describe, expect, onTestFinished, test } from "vitest";
import { BY, useCluster as sharedCluster } from "../../apps/server/src/test-support/servers.ts";
import { unprivilegedUser } from "../support/postgres.ts";
import { enrolDevice, note, reopen, startNotes } from "./test-support/devices.ts";
import { type SmallDisk, smallDisk } from "./test-support/small-disk.ts";

const SERVER_FULL = { code: "server_storage_full", message: expect.stringContaining("The server's disk is full") };

/** The note that is refused waits in the outbox, and lands once there is room. */
async function outlastsFullServer(disk: SmallDisk, url: string, invitation: string): Promise<void> {
  const account = await enrolDevice(url, invitation);
  const notes = await startNotes(account);
  await notes.append(note("before"));
  disk.fill();
  await expect(notes.append(note("during", 1_000_000))).rejects.toMatchObject(SERVER_FULL);
  expect((await reopen(account, notes.id)).events).toEqual(["start", "before"]);
  disk.free();
  await notes.append(note("after"));
  await notes.settle();
  expect((await reopen(account, notes.id)).events).toEqual(["start", "before", "during", "after"]);
}

describe("with PostgreSQL", () => {
  const { team, postgres } = sharedCluster();

  test("a full disk under the database is named, history still reads, and nothing is lost", async (context) => {
    const disk = smallDisk(context, 24);
    const [folder, { uid = 0, gid = 0 } = {}] = [join(disk.path, "tables"), unprivilegedUser()];
    mkdirSync(folder);
    chownSync(folder, uid, gid);
    const DATABASE_URL = await postgres().createDatabase();
    await postgres().query(DATABASE_URL, `create tablespace small location '${folder}'`);
    await postgres().query(
      DATABASE_URL,
      `alter database ${new URL(DATABASE_URL).pathname.slice(1)} set default_tablespace = small`,
    );
    const { url, admin } = await team({ env: { DATABASE_URL } });
    await outlastsFullServer(disk, url, await admin.invite("counsel@example.com", BY));
  });

  test("a full disk on the device is named, and what it had accepted is kept", async (context) => {
    const disk = smallDisk(context, 2);
    const { url, admin } = await team();
    const account = await enrolDevice(url, await admin.invite("counsel@example.com", BY), join(disk.path, "home"));
    const notes = await startNotes(account);
    await notes.append(note("before"));
    disk.fill();
    await expect(notes.append(note("refused", 100_000))).rejects.toMatchObject({
      code: "disk_full",
      message: expect.stringContaining("This device's disk is full"),
    });
    disk.free();
    await notes.append(note("after"));
    await notes.settle();
    const reopened = await reopen(account, notes.id);
    await reopened.flush();
    expect(reopened.events).toEqual(["start", "before", "after"]);
  });
});

test("a full disk under the embedded database is named, history still reads, and nothing is lost", async (context) => {
  const disk = smallDisk(context, 96);
  const options = { env: { JUNIOR_LOG_LEVEL: "silent" }, home: join(disk.path, "server") };
  const server = await startServer({ ...options, port: 0 });
  onTestFinished(server.close);
  const admin = await openAdmin(options);
  await outlastsFullServer(disk, server.url, await admin.invite("counsel@example.com", BY).finally(admin.close));
});
