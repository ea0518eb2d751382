import { posix } from "node:path";
import type { Attachment } from "../model/document.ts";

const MAX_NAME = 200;

interface InnerFile {
  name: string;
  size: number | undefined;
  open(): Uint8Array | Promise<Uint8Array>;
}

/** The files that one file carries, each under a path of its own. */
export class InnerFiles {
  readonly #byPath = new Map<string, InnerFile>();
  /** How often each path has been asked for. */
  readonly #uses = new Map<string, number>();

  /** The sender chose the name, so it is made into a path that stays inside the file and can be typed. */
  add(written: string, open: () => Uint8Array | Promise<Uint8Array>, size?: number): Attachment {
    const steps = written.split(/[/\\]/).map((step) =>
      step
        .replace(/[\s\p{Cc}\p{Cf}]+/gu, " ")
        .slice(-MAX_NAME)
        .trim(),
    );
    const wanted =
      steps
        .filter((step) => /[^.]/.test(step))
        .join("/")
        .toWellFormed()
        .normalize() || "unnamed";
    const ending = posix.extname(wanted);
    let name = wanted;
    for (let use = this.#uses.get(wanted) ?? 1; this.#byPath.has(name); this.#uses.set(wanted, use)) {
      name = `${wanted.slice(0, wanted.length - ending.length)} (${++use})${ending}`;
    }
    this.#byPath.set(name, { name, size, open });
    return { kind: "attachment", name, ...(size !== undefined && { size }) };
  }

  /** The file that `path` starts with, and the steps that go on inside it. */
  find(path: string): (InnerFile & { rest: string }) | undefined {
    const steps = path.normalize().split("/");
    for (let count = steps.length; count > 0; count--) {
      const file = this.#byPath.get(steps.slice(0, count).join("/"));
      if (file) return { ...file, rest: steps.slice(count).join("/") };
    }
    return undefined;
  }
}
