import type { Problem } from "@junior-sealed/agent";
import { useCallback, useEffect, useRef, useState } from "react";
import { isOffline } from "../plain-words.ts";
import { problemFrom } from "./call.ts";
import { useServerBack } from "./server-back.ts";

export interface Action {
  busy: boolean;
  problem?: Problem;
  /** Does nothing while earlier work is running. `signal` aborts when the component goes. */
  run(work: (signal: AbortSignal) => Promise<unknown>): void;
  clear(): void;
}

/** Something that the user sets off, with its progress and its failure. */
export function useAction(): Action {
  const [state, setState] = useState<Pick<Action, "busy" | "problem">>({ busy: false });
  const running = useRef<AbortController>(undefined);
  useEffect(() => () => running.current?.abort(), []);
  const run = useCallback<Action["run"]>((work) => {
    if (running.current) return;
    running.current = new AbortController();
    setState({ busy: true });
    const finish = (problem?: Problem): void => {
      running.current = undefined;
      setState({ busy: false, problem });
    };
    work(running.current.signal).then(
      () => finish(),
      (error) => finish(problemFrom(error)),
    );
  }, []);
  const clear = useCallback(() => setState(({ busy }) => ({ busy })), []);
  useServerBack(() => isOffline(state.problem) && clear());
  return { ...state, run, clear };
}
