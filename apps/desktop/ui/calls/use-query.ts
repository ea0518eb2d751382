import type { Problem } from "@junior-sealed/agent";
import { useCallback, useEffect, useState } from "react";
import { isOffline } from "../plain-words.ts";
import { call, type Input, type Name, problemFrom, type Result, type Update } from "./call.ts";
import { useServerBack } from "./server-back.ts";

export interface Query<N extends Name> {
  data?: Result<N>;
  problem?: Problem;
  update?: Update<N>;
  loading: boolean;
  reload(): void;
}

/** Calls the host whenever `input` or `revision` changes. Earlier data stays while the same input loads again. */
export function useQuery<N extends Name>(name: N, input: Input<N> | undefined, revision: unknown = 0): Query<N> {
  const key = input && JSON.stringify(input);
  const [state, setState] = useState<Omit<Query<N>, "reload"> & { key?: string }>({ loading: false });
  const [reloads, setReloads] = useState(0);
  useEffect(() => {
    if (!key) return;
    const leaving = new AbortController();
    const { signal } = leaving;
    const change = (next: Partial<Query<N>>): void => {
      if (!signal.aborted) setState((old) => ({ ...(old.key === key && old), key, loading: false, ...next }));
    };
    change({ loading: true });
    call(name, JSON.parse(key), { signal, onUpdate: (update) => change({ update, loading: true }) }).then(
      (data) => change({ data, problem: undefined }),
      (error) => change({ problem: problemFrom(error) }),
    );
    return () => leaving.abort();
  }, [name, key, revision, reloads]);
  const reload = useCallback(() => setReloads((count) => count + 1), []);
  useServerBack(() => isOffline(state.problem) && reload());
  return state.key === key ? { ...state, reload } : { loading: key !== undefined, reload };
}
