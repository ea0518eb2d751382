// Runs `server erase` on the environment's database and store, and dies by SIGKILL just before or after its nth call
// to the store: dying-roll.ts N before|after
import { Erasure, type KeyStore, openDatabase } from "@junior-sealed/server-store";
import { erasureSettings } from "../../../apps/server/src/erasure-settings.ts";

const [fatalCall, side] = [Number(process.argv[2]), process.argv[3]];
const settings = erasureSettings(process.env);
const real = settings.store as KeyStore;
let calls = 0;

function fatal<Args extends unknown[], Result>(call: (...args: Args) => Promise<Result>) {
  return async (...args: Args): Promise<Result> => {
    const isLast = ++calls === fatalCall;
    if (isLast && side === "before") process.kill(process.pid, "SIGKILL");
    const result = await call(...args);
    if (isLast) process.kill(process.pid, "SIGKILL");
    return result;
  };
}

// A look at the store changes nothing, so dying there is the same as dying at the next change.
const store = { ...real, allocate: fatal(real.allocate), issue: fatal(real.issue), destroy: fatal(real.destroy) };
const { db, close } = await openDatabase({ url: process.env.DATABASE_URL as string });
await new Erasure(db, { ...settings, store }).rollNow();
await close();
