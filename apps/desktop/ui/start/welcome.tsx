import { type ReactNode, useEffect, useState } from "react";
import { Button, Choice } from "../parts/button.tsx";
import { Notice } from "../parts/notice.tsx";
import { useSession } from "../session-context.ts";
import { forgetShown } from "../window/main-window.tsx";
import { Frame } from "./frame.tsx";
import { SetUpForm, type Way } from "./set-up-form.tsx";

export function Welcome({ revoked }: { revoked: boolean }): ReactNode {
  const { managedServer } = useSession();
  const [joining, setJoining] = useState(revoked || managedServer !== undefined);
  const [way, setWay] = useState<Way>();
  // The next account may be another one.
  useEffect(forgetShown, []);
  if (way) return <SetUpForm way={way} onBack={() => setWay(undefined)} />;
  if (!joining) {
    return (
      <Frame title="Welcome to Junior Sealed">
        <p className="lead">
          An assistant for the contracts on your computer. Your files stay in their folder, and only your devices can
          read your Conversations.
        </p>
        <Choice icon="device" title="Work on my own" onClick={() => setWay("alone")}>
          Your history is kept on this computer alone, sealed. There is nothing to sign up for.
        </Choice>
        <Choice icon="team" title="Join my team" onClick={() => setJoining(true)}>
          Your team's server keeps your history, but cannot read it.
        </Choice>
        <div className="buttons">
          <Button look="quiet" icon="key" onClick={() => setWay("recovery")}>
            I have a recovery key
          </Button>
        </div>
      </Frame>
    );
  }
  return (
    <Frame title={revoked ? "This device was revoked" : "Join your team"}>
      {revoked && (
        <Notice tone="warning">
          Its keys have been erased, so it can no longer read your Conversations. Your files were not touched. To use it
          again, pair it or use your recovery key.
        </Notice>
      )}
      {managedServer && <p className="lead">Your organisation has set this app to use {managedServer}.</p>}

      <Choice icon="team" title="Sign in with my work account" onClick={() => setWay("sign-on")}>
        If your organisation uses single sign-on.
      </Choice>
      <Choice icon="file" title="Use an invitation" onClick={() => setWay("invitation")}>
        A code from your administrator.
      </Choice>

      <Choice icon="device" title="Pair with my other device" onClick={() => setWay("pairing")}>
        If you already use Junior Sealed on another computer.
      </Choice>
      <Choice icon="key" title="Use my recovery key" onClick={() => setWay("recovery")}>
        If you have no other device to hand.
      </Choice>
      {!managedServer && (
        <div className="buttons">
          <Button look="quiet" icon="back" onClick={() => setJoining(false)}>
            {revoked ? "Other ways to start" : "Back"}
          </Button>
        </div>
      )}
    </Frame>
  );
}
