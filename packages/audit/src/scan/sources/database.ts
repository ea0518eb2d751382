// Reads a whole database in one read-only snapshot. Only its own names go to it: all searching happens here.
import pg from "pg";
import { type Piece, stretchAt } from "../decode/piece.ts";
import { Unreadable } from "../findings.ts";
import { failedSource, PIECE_BYTES, pieceAt, type Source } from "./source.ts";

const ROWS_PER_FETCH = 500;
/** The database cuts long values to this, so that a fetch has a bound whatever a row holds. */
const SLICE_BYTES = 16 * 1024;
const BETWEEN_VALUES = Buffer.of(0);

interface Table {
  name: string;
  foreign: boolean;
  columns: { name: string; bytea: boolean }[];
}

// A partitioned table has no rows but its partitions', a view none of its own, and no user's schema starts with pg_.
const TABLES = `
  select format('%I.%I', nspname, relname) as name, relkind = 'f' as foreign,
    (select coalesce(json_agg(json_build_object('name', quote_ident(attname), 'bytea', atttypid = 'bytea'::regtype)
       order by attnum), '[]')
     from pg_attribute where attrelid = pg_class.oid and attnum > 0 and not attisdropped) as columns
  from pg_class join pg_namespace on pg_namespace.oid = relnamespace
  where relkind in ('r', 'm', 'f') and relispopulated and nspname !~ '^pg_' and nspname <> 'information_schema'
  order by 1`;

/** A failure undoes only this, so the snapshot stays good for the next table. */
async function* isolated<T>(client: pg.Client, work: AsyncIterable<T>): AsyncIterable<T> {
  await client.query("savepoint source");
  try {
    yield* work;
  } finally {
    await client.query("rollback to source; release source");
  }
}

async function* fetchAll<Row extends pg.QueryResultRow>(client: pg.Client, cursor: string): AsyncIterable<Row[]> {
  for (let more = true; more; ) {
    const { rows } = await client.query<Row>(`fetch ${ROWS_PER_FETCH} from ${cursor}`);
    more = rows.length === ROWS_PER_FETCH;
    yield rows;
  }
}

/** A column's values as one stream, so that text which is spread over rows is found too. */
async function* readColumn(client: pg.Client, table: string, column: Table["columns"][number]): AsyncIterable<Piece> {
  const value = column.bytea ? `stored.${column.name} || ''::bytea` : `convert_to(stored.${column.name}::text, 'UTF8')`;
  // With "offset 0", a value is unpacked once and not again for each slice.
  await client.query(`declare slices no scroll cursor for
    select stored.ctid::text as place, cut.start, substring(whole.bytes from cut.start for ${SLICE_BYTES}) as slice
    from only ${table} stored, lateral (select ${value} as bytes offset 0) whole,
      generate_series(1, length(whole.bytes), ${SLICE_BYTES}) cut(start)`);
  for await (const rows of fetchAll<{ place: string; start: number; slice: Buffer }>(client, "slices")) {
    const starts: number[] = [];
    let length = 0;
    for (const { start, slice } of rows) {
      starts.push(length);
      length += slice.length + (start === 1 ? BETWEEN_VALUES.length : 0);
    }
    const bytes = Buffer.concat(rows.flatMap(({ start, slice }) => (start === 1 ? [BETWEEN_VALUES, slice] : [slice])));
    for (let at = 0; at < length; at += PIECE_BYTES) {
      const placeOf = (index: number): string => rows[stretchAt(starts, at + index)]?.place ?? "";
      yield { bytes: bytes.subarray(at, at + PIECE_BYTES), placeOf };
    }
  }
}

async function* readLargeObject(client: pg.Client, oid: number): AsyncIterable<Piece> {
  for (let offset = 0, more = true; more; offset += PIECE_BYTES) {
    const { rows } = await client.query<{ bytes: Buffer }>("select lo_get($1, $2, $3) as bytes", [
      oid,
      offset,
      PIECE_BYTES,
    ]);
    more = rows[0]?.bytes.length === PIECE_BYTES;
    for (const { bytes } of rows) yield pieceAt(bytes, offset);
  }
}

async function* sourcesOf(client: pg.Client): AsyncIterable<Source> {
  // With row security off, a policy that would hide rows is an error. The search path keeps the database's own functions out.
  await client.query(`begin isolation level repeatable read read only;
    set local row_security = off; set local search_path = pg_catalog, pg_temp; set local lock_timeout = '30s';
    set local statement_timeout = 0; set local idle_in_transaction_session_timeout = 0; set local jit = off`);
  for (const { name, foreign, columns } of (await client.query<Table>(TABLES)).rows) {
    if (foreign) yield failedSource(name, new Unreadable("it is a foreign table; scan the place that holds its rows"));
    for (const column of foreign ? [] : columns) {
      const counts = column === columns.at(-1) ? "tables" : undefined;
      yield {
        where: `${name}.${column.name}`,
        counts,
        pieces: () => isolated(client, readColumn(client, name, column)),
      };
    }
  }
  await client.query("declare objects no scroll cursor for select oid from pg_largeobject_metadata order by oid");
  for await (const rows of fetchAll<{ oid: number }>(client, "objects")) {
    for (const { oid } of rows) {
      const pieces = (): AsyncIterable<Piece> => isolated(client, readLargeObject(client, oid));
      yield { where: `large object ${oid}`, counts: "largeObjects", pieces };
    }
  }
}

/** Every column of every table outside the system's schemas, and every large object. */
export async function* databaseSources(url: string): AsyncIterable<Source> {
  let client: pg.Client | undefined;
  try {
    // Given anything else, the driver would guess at a host.
    if (!/^postgres(ql)?:\/\//.test(url)) throw new Unreadable("its address must start with postgres://");
    client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 15_000 });
    // A lost connection also fails the query that is running, or the next.
    client.on("error", () => {});
    await client.connect();
    yield* sourcesOf(client);
  } catch (error) {
    yield failedSource("the database", error);
  } finally {
    await client?.end();
  }
}
