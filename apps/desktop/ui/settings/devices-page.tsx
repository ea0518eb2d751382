import type { Device } from "@junior-sealed/agent";
import { type ReactNode, useState } from "react";
import type { Result } from "../calls/call.ts";
import { useQuery } from "../calls/use-query.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Icon } from "../parts/icon.tsx";
import { Busy, Notice, ProblemNotice } from "../parts/notice.tsx";
import { dateTime } from "../plain-words.ts";
import { RevocationNotices } from "../window/revocation-notices.tsx";
import { useWindow } from "../window/window-context.ts";
import { PairDialog, ReplaceKeyDialog, RevokeDialog, RotationDialog } from "./device-dialogs.tsx";
import { FirstRecoveryKey } from "./recovery-key.tsx";

function describeStatus({ status, current, lastSeenAt, addedAt }: Device): string {
  if (status === "revoked") return "Revoked";
  if (status === "suspended") return "Suspended. It still holds keys, so revoke it to finish.";
  const now = current ? "This device" : lastSeenAt && `Last seen ${dateTime(lastSeenAt)}`;
  return [now, `Added ${dateTime(addedAt)}`].filter(Boolean).join(" · ");
}

export function DevicesPage({ settings, onChanged }: { settings: Result<"settings">; onChanged(): void }): ReactNode {
  const devices = useQuery("devices", {}, useWindow().revocations.length);
  const [open, setOpen] = useState<"pair" | "finish" | "save-key" | "replace-key" | Device>();
  const rotating = useQuery("rotating", {}, devices.data);
  const { serverUrl, recoveryKeyUnseen } = settings;
  function close(): void {
    setOpen(undefined);
    devices.reload();
    onChanged();
  }
  return (
    <>
      <p>
        {serverUrl
          ? `Only these devices can read your Conversations. The server at ${serverUrl} cannot.`
          : "You work on your own, so your history is on this computer alone. Adding devices needs a team's server."}
      </p>
      <RevocationNotices />
      <ProblemNotice problem={devices.problem} retry={devices.reload} />
      {rotating.data && (
        <Notice tone="warning" actions={<Button onClick={() => setOpen("finish")}>Finish now</Button>}>
          A change of keys is not finished, so some history is still under the old ones.
        </Notice>
      )}
      {!devices.data && !devices.problem && <Busy>Checking your devices…</Busy>}
      <ul className="cards">
        {devices.data?.map((device) => (
          <li key={device.id} className={device.status}>
            <Icon name="device" />
            <div>
              <strong>{device.name}</strong>
              <small>{describeStatus(device)}</small>
            </div>
            {!device.current && device.status !== "revoked" && (
              <Button aria-label={`Revoke ${device.name}`} onClick={() => setOpen(device)}>
                Revoke
              </Button>
            )}
          </li>
        ))}
      </ul>
      <div className="buttons">
        {serverUrl && (
          <Button icon="add" onClick={() => setOpen("pair")}>
            Add a device
          </Button>
        )}
        <Button
          icon="key"
          look={recoveryKeyUnseen ? "primary" : "plain"}
          onClick={() => setOpen(recoveryKeyUnseen ? "save-key" : "replace-key")}
        >
          {recoveryKeyUnseen ? "Save recovery key" : "Replace recovery key"}
        </Button>
      </div>
      {open === "pair" && serverUrl && <PairDialog serverUrl={serverUrl} onClose={close} />}
      {open === "finish" && <RotationDialog onClose={close} />}
      {open === "replace-key" && <ReplaceKeyDialog onClose={close} />}
      {open === "save-key" && (
        <Dialog title="Save your recovery key" onClose={close}>
          <FirstRecoveryKey onSaved={close} />
        </Dialog>
      )}
      {typeof open === "object" && <RevokeDialog device={open} onClose={close} />}
    </>
  );
}
