import type { Problem } from "@junior-sealed/agent";
import { type ReactNode, useEffect, useState } from "react";
import type { SessionView } from "../host/procedures/session.ts";
import { call, problemFrom } from "./calls/call.ts";
import { Fallback } from "./parts/fallback.tsx";
import { Busy } from "./parts/notice.tsx";
import { SessionContext } from "./session-context.ts";
import { FirstRun } from "./start/first-run.tsx";
import { Frame } from "./start/frame.tsx";
import { LockScreen } from "./start/lock-screen.tsx";
import { Welcome } from "./start/welcome.tsx";
import { MainWindow } from "./window/main-window.tsx";

const RECONNECT_MS = 2000;
const TOUCH_MS = 10_000;

/** The host's state. When the host cannot be heard, it might have locked, so nothing is shown. */
function useSessionView(): SessionView | Problem | undefined {
  const [view, setView] = useState<SessionView | Problem>();
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    const watch = (): void =>
      void call("watchSession", {}, { signal, onUpdate: setView }).catch((error) => {
        if (signal.aborted) return;
        setView(problemFrom(error));
        if (problemFrom(error).code !== "link_used") setTimeout(watch, RECONNECT_MS);
      });
    watch();
    return () => leaving.abort();
  }, []);
  return view;
}

/** Tells the host that someone is here, so that it does not lock. */
function usePresence(): void {
  useEffect(() => {
    const leaving = new AbortController();
    let last = 0;
    function touch(): void {
      if (Date.now() - last < TOUCH_MS) return;
      last = Date.now();
      call("touch", {}).catch(() => {});
    }
    for (const type of ["keydown", "pointerdown", "pointermove", "wheel"])
      addEventListener(type, touch, { passive: true, signal: leaving.signal });
    return () => leaving.abort();
  }, []);
}

function Disconnected({ code }: Problem): ReactNode {
  return (
    <Frame title={code === "link_used" ? "This link has been used" : "Junior Sealed has stopped"}>
      <p className="lead">
        {code === "link_used"
          ? "For your safety, each link opens one tab, once. Go back to that tab, or quit Junior Sealed and open it again."
          : "Everything that was saved is safe. Open Junior Sealed again to carry on."}
      </p>
    </Frame>
  );
}

function Screen({ stage }: SessionView): ReactNode {
  if (stage.name === "welcome") return <Welcome revoked={stage.revoked} />;
  if (stage.name === "locked") return <LockScreen {...stage} />;
  return stage.firstRun ? <FirstRun /> : <MainWindow />;
}

export function App(): ReactNode {
  const view = useSessionView();
  usePresence();
  if (view && "code" in view) return <Disconnected {...view} />;
  if (!view) {
    return (
      <Frame title="Junior Sealed">
        <Busy>Opening…</Busy>
      </Frame>
    );
  }
  return (
    <SessionContext value={view}>
      <Fallback key={view.stage.name}>
        <Screen {...view} />
      </Fallback>
    </SessionContext>
  );
}
