// A PDF or a scan as it is printed. The host draws each page, and only its pixels come here, so nothing in the file
// can run or load. Every page has an empty box, and only those near the screen hold a picture.
import { type ReactNode, useCallback, useEffect, useLayoutEffect, useRef, useState } from "react";
import { useQuery } from "../calls/use-query.ts";
import { useConversation } from "../conversation/conversation-context.ts";
import { Button } from "../parts/button.tsx";
import { PRIVATE_FIELD } from "../parts/fields.tsx";
import { SCROLLABLE } from "../parts/keyboard.ts";
import { Busy, Notice, ProblemNotice } from "../parts/notice.tsx";
import type { Passage } from "./blocks.tsx";

/** A page that only flies past is not drawn. */
const SETTLE_MS = 120;
const LETTER_WIDTH_IN_POINTS = 612;

/** A browser may put a Blob on the disk when memory is short, so one is made only where there is no other way. */
async function decode(base64: string): Promise<ImageBitmap> {
  const text = atob(base64);
  const data = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  if (typeof ImageDecoder === "undefined") return createImageBitmap(new Blob([data], { type: "image/png" }));
  const decoder = new ImageDecoder({ data, type: "image/png" });
  const { image } = await decoder.decode();
  return createImageBitmap(image).finally(() => {
    image.close();
    decoder.close();
  });
}

interface PictureProps {
  path: string;
  page: number;
  scale: number;
  stamp: string;
  passage?: Passage;
  isUrgent: boolean;
  onCount(count: number): void;
  /** Called with the passage's first line, or with null when the passage cannot be seen on this page. */
  onMarked(page: number, line: Element | null): void;
}

function Picture({ path, page, scale, stamp, passage, isUrgent, onCount, onMarked }: PictureProps): ReactNode {
  const { id } = useConversation();
  const [isWanted, setWanted] = useState(isUrgent);
  const [isPainted, setPainted] = useState(false);
  const canvas = useRef<HTMLCanvasElement>(null);
  const overlay = useRef<SVGSVGElement>(null);
  const { data, problem, reload } = useQuery("drawPage", isWanted ? { id, path, page, scale } : undefined, stamp);
  const marks = useQuery("markPage", isWanted && passage ? { id, path, page, passage } : undefined, stamp);
  const boxes = marks.loading || !isPainted ? undefined : marks.problem ? [] : marks.data;
  useEffect(() => {
    const timer = setTimeout(() => setWanted(true), SETTLE_MS);
    return () => clearTimeout(timer);
  }, []);
  useEffect(() => {
    if (!data) return;
    let isCurrent = true;
    onCount(data.pageCount);
    void decode(data.png).then((bitmap) => {
      const target = canvas.current;
      if (isCurrent && target?.parentElement) {
        // The box keeps this shape after its picture has gone, so that the pages below it stay where they are.
        target.parentElement.style.aspectRatio = data.size.join(" / ");
        [target.width, target.height] = [bitmap.width, bitmap.height];
        target.getContext("2d")?.drawImage(bitmap, 0, 0);
        setPainted(true);
      }
      bitmap.close();
    });
    return () => {
      isCurrent = false;
    };
  }, [data, onCount]);
  useEffect(() => {
    if (boxes) onMarked(page, overlay.current?.firstElementChild ?? null);
  }, [boxes === undefined, marks.data, onMarked, page]);
  return (
    <>
      <canvas ref={canvas} role="img" aria-label={`Page ${page}`} aria-busy={!isPainted} />
      {data && boxes && boxes.length > 0 && (
        <svg ref={overlay} viewBox={`0 0 ${data.size.join(" ")}`} role="img" aria-label="The highlighted passage">
          {boxes.map(([left, top, right, bottom]) => (
            <rect key={`${left} ${top}`} x={left - 1} y={top - 1} width={right - left + 2} height={bottom - top + 2} />
          ))}
        </svg>
      )}
      <div className="page-notice">
        <ProblemNotice problem={problem} retry={reload} />
        {!problem && !isPainted && <Busy>Drawing page {page}…</Busy>}
        {isPainted && marks.loading && marks.update && <Busy>Finding the passage on the scan…</Busy>}
      </div>
    </>
  );
}

type InSight = [top: number, middle: number, bottom: number];

/** The pages near the top of the screen, in its middle and at its foot. */
function pagesInSight({ children, scrollTop, clientHeight }: HTMLElement): InSight {
  const pageAt = (y: number): number => {
    let [low, high] = [1, children.length];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((children[middle - 1] as HTMLElement).offsetTop <= y) low = middle;
      else high = middle - 1;
    }
    return low;
  };
  return [pageAt(scrollTop + clientHeight / 4), pageAt(scrollTop + clientHeight / 2), pageAt(scrollTop + clientHeight)];
}

interface DrawnPagesProps {
  path: string;
  stamp: string;
  passage?: Passage;
  /** Changes each time that the user asks to be shown the passage. */
  jump: unknown;
  showText(): void;
}

export function DrawnPages({ path, stamp, passage, jump, showText }: DrawnPagesProps): ReactNode {
  const [first = 0, last = 0] = passage?.pages ?? [];
  const scroller = useRef<HTMLElement>(null);
  const [count, setCount] = useState<number>();
  const [[top, middle, bottom], setInSight] = useState<InSight>([first || 1, first || 1, first || 1]);
  // A passage is shown in the middle of the screen, and the number must then be that of its page.
  const current = middle === first ? first : top;
  const [typed, setTyped] = useState<string>();
  const [isLarger, setLarger] = useState(false);
  const [scale, setScale] = useState<number>();
  const [unmarked, setUnmarked] = useState<number[]>([]);
  const isSeeking = useRef(false);

  const look = (): void => {
    const now = scroller.current && pagesInSight(scroller.current);
    if (now) setInSight((old) => (old.join() === now.join() ? old : now));
  };
  const goTo = (page: number): void => {
    scroller.current?.children[page - 1]?.scrollIntoView({ block: "start" });
    look();
  };
  useLayoutEffect(() => {
    const firstPage = scroller.current?.firstElementChild;
    if (!firstPage) return;
    // Whole steps, so that dragging the window's edge does not draw the pages again and again.
    const fit = (): void =>
      setScale(
        Math.min(4, Math.max(2, Math.ceil((firstPage.clientWidth * devicePixelRatio) / LETTER_WIDTH_IN_POINTS))),
      );
    const observer = new ResizeObserver(fit);
    observer.observe(firstPage);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => goTo(current), [isLarger]);
  useLayoutEffect(() => {
    isSeeking.current = first > 0;
    if (first > 0) goTo(first);
  }, [jump, passage?.start, passage?.end]);
  useEffect(() => setUnmarked([]), [passage?.start, passage?.end]);
  useEffect(look, [count]);
  const onMarked = useCallback(
    (page: number, line: Element | null) => {
      if (!line) setUnmarked((pages) => [...pages, page]);
      if (page !== first || !isSeeking.current) return;
      isSeeking.current = false;
      line?.scrollIntoView({ block: "center", inline: "nearest" });
    },
    [first, jump],
  );

  // Until the first page has been drawn, the others are neither counted nor allowed to hold it up.
  const isNear = (page: number): boolean =>
    count === undefined ? page === (first || 1) : page >= top - 1 && page <= bottom + 1;
  return (
    <>
      <div className="panel-tools">
        <label className="page-number">
          Page
          <input
            {...PRIVATE_FIELD}
            aria-label="Page number"
            inputMode="numeric"
            value={typed ?? current}
            onFocus={({ target }) => target.select()}
            onChange={({ target }) => setTyped(target.value.replace(/\D/g, ""))}
            onBlur={() => setTyped(undefined)}
            onKeyDown={({ key }) => {
              if (key !== "Enter" || !typed) return;
              goTo(Math.max(1, Math.min(Number(typed), count ?? 1)));
              setTyped(undefined);
            }}
          />
          {count !== undefined && `of ${count}`}
        </label>
        <Button look="quiet" onClick={() => setLarger(!isLarger)}>
          {isLarger ? "Fit to width" : "Enlarge"}
        </Button>
      </div>
      {unmarked.length > 0 && (
        <Notice tone="warning" actions={<Button onClick={showText}>Show it in the text</Button>}>
          The passage could not be {first === last ? "" : "wholly "}highlighted on the page. It may be hidden text or a
          comment.
        </Notice>
      )}
      <section
        ref={scroller}
        className={`reading drawn-pages${isLarger ? " larger" : ""}`}
        aria-label="Document"
        onScroll={look}
        {...SCROLLABLE}
      >
        {Array.from({ length: Math.max(count ?? 1, last) }, (_, index) => index + 1).map((page) => (
          <div key={page} className="drawn-page">
            {scale && isNear(page) && (
              <Picture
                {...{ path, page, scale, stamp, onMarked }}
                passage={page >= first && page <= last ? passage : undefined}
                isUrgent={page === (first || 1)}
                onCount={setCount}
              />
            )}
          </div>
        ))}
      </section>
    </>
  );
}
