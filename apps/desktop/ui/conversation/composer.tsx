import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import type { Activity } from "../../host/run.ts";
import type { ShownOverview } from "../../host/watch-conversation.ts";
import { call } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { Button } from "../parts/button.tsx";
import { Form, PRIVATE_FIELD } from "../parts/fields.tsx";
import { IconButton } from "../parts/icon.tsx";
import { Busy, Notice, ProblemNotice } from "../parts/notice.tsx";
import { isOffline, plainWords } from "../plain-words.ts";
import { TaskMenu } from "../tasks/starting-points.tsx";
import { useShortcut } from "../window/shortcuts.ts";
import { useWindow } from "../window/window-context.ts";
import { useConversation } from "./conversation-context.ts";
import { useDraft } from "./use-draft.ts";

export function Composer({ overview, activity }: { overview?: ShownOverview; activity?: Activity }): ReactNode {
  const { id } = useConversation();
  const { model, isSlow, showSettings } = useWindow();
  const box = useRef<HTMLTextAreaElement>(null);
  const [sending, stopping] = [useAction(), useAction()];
  const running = activity?.running ?? false;
  const noModel = model && "problem" in model && !isOffline(model.problem) ? model.problem : undefined;
  const { text, change: setText, problem: unsaved } = useDraft(id, running ? undefined : activity?.unsent);
  const withdraws = overview?.approval && !overview.lapsed && !running && text.trim();

  useShortcut("write", () => box.current?.focus());
  useEffect(() => {
    // Someone who is moving through the list with the keyboard keeps their place in it.
    if (!document.querySelector(".row:focus-visible")) box.current?.focus();
  }, []);

  const stop = (): void => stopping.run(() => call("stop", { id }));
  function send(): void {
    if (running || !text.trim()) return;
    sending.run(async () => {
      await call("send", { id, text });
      setText((typed) => (typed.startsWith(text) ? typed.slice(text.length) : typed));
    });
  }
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Escape" && running) stop();
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    send();
  }

  return (
    <div className="composer column">
      {noModel && (
        <Notice
          tone={sending.problem ? "warning" : "info"}
          icon="settings"
          actions={<Button onClick={() => showSettings("Model")}>Choose a model</Button>}
        >
          {plainWords(noModel)}
        </Notice>
      )}
      <ProblemNotice
        problem={noModel && sending.problem?.code.startsWith("model_not_") ? undefined : sending.problem}
      />
      {unsaved && <Notice tone="warning">What you typed is not saved yet. {plainWords(unsaved)}</Notice>}
      {withdraws && <Notice>Sending this withdraws the change that waits for your approval.</Notice>}
      {sending.busy && (!overview || isSlow) && <Busy>Sending…</Busy>}
      <Form className="composer-box" onSubmit={send}>
        <textarea
          {...PRIVATE_FIELD}
          ref={box}
          rows={1}
          aria-label="Message"
          placeholder={overview?.folder ? "Ask about these documents" : "Ask a question"}
          value={text}
          onChange={({ target }) => setText(() => target.value)}
          onKeyDown={onKeyDown}
        />
        {overview?.folder?.path && <TaskMenu overview={overview} disabled={running} />}
        {running ? (
          <IconButton className="send" icon="stop" label="Stop" onClick={stop} />
        ) : (
          <IconButton className="send" icon="send" label="Send" disabled={!text.trim()} onClick={send} />
        )}
      </Form>
      <small>{model && "audience" in model ? model.audience : "Only your devices can read this Conversation."}</small>
    </div>
  );
}
