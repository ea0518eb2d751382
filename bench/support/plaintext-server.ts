// The real server with a plaintext twin of its event routes behind the same middleware. The twin is tuned like the
// real thing: a one-statement append, rows framed by PostgreSQL, and no compression. It prints its URL and serves.
import { LIMITS } from "@junior-sealed/protocol";
import { type Routes, startServer } from "@junior-sealed/server";
import { sql } from "drizzle-orm";
import { readBytes } from "../../apps/server/src/http/input.ts";

const bytes = (hex = ""): Buffer => Buffer.from(hex, "hex");

const routes: Routes = (app, { db, guards }) => {
  app.post("/v1/plain/:id/events", guards.device, async (c) => {
    const { seq, key } = c.req.query();
    const content = await readBytes(c, LIMITS.appendBytes);
    const account = bytes(c.get("caller").accountId);
    await db.execute(
      sql`select plain_append(${account}, ${bytes(c.req.param("id"))}, ${Number(seq)}, ${bytes(key)}, ${content})`,
    );
    return c.json({ seq: Number(seq) });
  });

  app.get("/v1/plain/:id", guards.device, async (c) => {
    const { rows } = await db.execute(
      sql`select head_seq from plain_conversations where id = ${bytes(c.req.param("id"))}`,
    );
    return c.json(rows[0]);
  });

  app.get("/v1/plain/:id/events", guards.device, async (c) => {
    const [id, { from, to }] = [bytes(c.req.param("id")), c.req.query()];
    const { rows } = await db.execute<{ frame: Buffer }>(sql`
      select int4send(seq) || int4send(octet_length(type)) || convert_to(type, 'UTF8') || int4send(octet_length(content)) || content as frame
      from plain_events
      where conversation_id = ${id} and seq >= ${Number(from)} and seq < ${Number(to)}
        and exists (select from plain_conversations where id = ${id} and account_id = ${bytes(c.get("caller").accountId)})
      order by seq`);
    const headers = { "content-type": "application/octet-stream" };
    return new Response(Buffer.concat(rows.map(({ frame }) => frame)), { headers });
  });
};

const server = await startServer({ env: process.env, home: process.argv[2] as string, port: 0, routes });
console.log(server.url);
process.stdin.on("end", () => server.close().then(() => process.exit())).resume();
