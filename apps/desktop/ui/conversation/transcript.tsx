import { type ReactNode, useEffect, useRef, useState } from "react";
import type { ShownItem } from "../../host/shown-items.ts";
import { useAction } from "../calls/use-action.ts";
import { Button } from "../parts/button.tsx";
import { IconButton } from "../parts/icon.tsx";
import { SCROLLABLE } from "../parts/keyboard.ts";
import { ProblemNotice } from "../parts/notice.tsx";
import { Item } from "./item.tsx";

interface TranscriptProps {
  items: ShownItem[];
  /** The `seq` to open at, in place of the end. */
  target?: number;
  hasOlder: boolean;
  loadOlder(): Promise<void>;
  running: boolean;
  /** What follows the last item. */
  children: ReactNode;
}

/** Its scroller is laid out from the bottom, so it opens at the end and older items arrive without a jump. */
export function Transcript({ items, target, hasOlder, loadOlder, running, children }: TranscriptProps): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const top = useRef<HTMLDivElement>(null);
  const [away, setAway] = useState(false);
  const { run, busy, problem } = useAction();
  const toEnd = (): void => scroller.current?.scrollTo({ top: 0 });

  useEffect(() => {
    if (!hasOlder || busy || problem || !top.current) return;
    const margin = { root: scroller.current, rootMargin: "1200px" };
    const observer = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && run(loadOlder), margin);
    observer.observe(top.current);
    return () => observer.disconnect();
  }, [hasOlder, busy, problem, run, loadOlder]);
  const found = items.find(({ seq }) => seq === target)?.key;
  useEffect(() => {
    if (found) scroller.current?.querySelector(".found")?.scrollIntoView({ block: "center" });
  }, [found]);
  useEffect(() => {
    if (running) scroller.current?.scrollTo({ top: 0 });
  }, [running]);

  return (
    <div className="transcript-frame">
      <section
        ref={scroller}
        className="transcript"
        aria-label="Messages"
        {...SCROLLABLE}
        onScroll={({ currentTarget }) => setAway(currentTarget.scrollTop < -400)}
      >
        <div className="column">
          {hasOlder && (
            <div ref={top} className="older">
              <ProblemNotice problem={problem} />
              <Button look="quiet" busy={busy} onClick={() => run(loadOlder)}>
                Earlier messages
              </Button>
            </div>
          )}
          {items.map((item, index) => (
            <Item
              key={item.key}
              item={item}
              found={item.key === found}
              working={running && item.seq === items.at(-1)?.seq}
              last={index === items.length - 1}
            />
          ))}
          {children}
        </div>
      </section>
      {away && <IconButton className="to-end" icon="send" label="Go to the newest message" onClick={toEnd} />}
    </div>
  );
}
