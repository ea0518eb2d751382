import type { Device } from "@junior-sealed/agent";
import { type ReactNode, useEffect, useState } from "react";
import { call } from "../calls/call.ts";
import { useQuery } from "../calls/use-query.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Form, TextField, Tick } from "../parts/fields.tsx";
import { Busy, Notice, ProblemNotice } from "../parts/notice.tsx";
import { counted } from "../plain-words.ts";
import { RevocationNotices } from "../window/revocation-notices.tsx";
import { useWindow } from "../window/window-context.ts";
import { useRotation } from "./rotation.tsx";

type Closing = { onClose(): void };

export function PairDialog({ serverUrl, onClose }: Closing & { serverUrl: string }): ReactNode {
  const { data, problem, update, loading, reload } = useQuery("pair", {});
  return (
    <Dialog title="Add a device" onClose={onClose}>
      {loading && update && (
        <>
          <p>On the new device, choose Join my team, then Pair with my other device, and type these.</p>
          <p className="address">{serverUrl}</p>
          <p className="secret">{update.code}</p>
          <Notice tone="warning">
            Whoever types this code can read all your Conversations. Never give it to anyone. It works once, for ten
            minutes.
          </Notice>
        </>
      )}
      {loading ? <Busy>Waiting for the new device…</Busy> : <ProblemNotice problem={problem} retry={reload} />}
      {data && (
        <>
          <Notice tone="good">{data.name} has been added.</Notice>
          <div className="buttons end">
            <Button look="primary" autoFocus onClick={onClose}>
              Done
            </Button>
          </div>
        </>
      )}
    </Dialog>
  );
}

export function RevokeDialog({ device, onClose }: Closing & { device: Device }): ReactNode {
  const deviceId = device.id;
  const report = useQuery("deviceReport", { deviceId });
  const [keep, setKeep] = useState<string[]>([]);
  const rotation = useRotation(
    `${device.name} is revoked. No key that it ever held opens anything on the server now.`,
    onClose,
  );
  const isOwed = useWindow().revocations.some((owed) => owed.deviceId === deviceId);
  const [wasOwed, setWasOwed] = useState(false);
  // An attempt that failed is made again by the host, and the list of devices shows how that ended.
  useEffect(() => {
    if (isOwed && !rotation.begun) setWasOwed(true);
    if (wasOwed && !isOwed && !rotation.begun) onClose();
  }, [isOwed, wasOwed, rotation.begun, onClose]);
  const { paired = [], wrote = [] } = report.data ?? {};
  return (
    <Dialog title={`Revoke ${device.name}?`} onClose={onClose}>
      {isOwed && !rotation.begun && <RevocationNotices />}
      {!isOwed && !rotation.begun && (
        <>
          <p>
            It is cut off as soon as the server has your request, and your history is resealed with keys that it never
            had. Whatever it has already read cannot be called back.
          </p>
          {wrote.length > 0 && (
            <p className="muted">It wrote in {counted(wrote.length, "Conversation")} that you still have.</p>
          )}
          {paired.length > 0 && (
            <p>It added the devices below, so they are revoked too. Tick any that you know to be yours.</p>
          )}
          {paired.map(({ id, name }) => (
            <Tick
              key={id}
              checked={keep.includes(id)}
              onChange={(kept) => setKeep(kept ? [...keep, id] : keep.filter((other) => other !== id))}
            >
              Keep {name}
            </Tick>
          ))}
          {!report.data && !report.problem && <Busy>Asking the server about this device. It is not revoked yet.</Busy>}
          <ProblemNotice problem={report.problem} retry={report.reload} />
          <div className="buttons end">
            <Button onClick={onClose}>Cancel</Button>
            <Button
              look="danger"
              disabled={!report.data}
              onClick={() =>
                rotation.start((watching) => call("revoke", { deviceId, name: device.name, keep }, watching))
              }
            >
              Revoke device
            </Button>
          </div>
        </>
      )}
      {(rotation.begun || !isOwed) && rotation.view}
    </Dialog>
  );
}

/** Finishes a rotation that was cut short or, with `afresh`, starts a new one. */
export function RotationDialog({ onClose, afresh }: Closing & { afresh?: boolean }): ReactNode {
  const rotation = useRotation("All your history is under the new keys, and the old ones are deleted.", onClose);
  useEffect(() => rotation.start((watching) => call(afresh ? "rotate" : "finishRotation", {}, watching)), []);
  return (
    <Dialog title={afresh ? "Change your keys" : "Finish changing keys"} onClose={onClose}>
      {rotation.view}
    </Dialog>
  );
}

export function ReplaceKeyDialog({ onClose }: Closing): ReactNode {
  const [oldKey, setOldKey] = useState("");
  const rotation = useRotation("Your new recovery key is in use. You can destroy the old one.", onClose);
  return (
    <Dialog title="Replace your recovery key" onClose={onClose}>
      {!rotation.begun && (
        <Form onSubmit={() => rotation.start((watching) => call("replaceRecoveryKey", { oldKey }, watching))}>
          <p>Do this if someone may have seen it. Keep both keys until you are told that the new one is in use.</p>
          <TextField
            first
            required
            className="code"
            label="Your current recovery key"
            value={oldKey}
            onChange={setOldKey}
          />
          <div className="buttons end">
            <Button look="primary" type="submit">
              Make a new key
            </Button>
          </div>
        </Form>
      )}
      {rotation.view}
    </Dialog>
  );
}
