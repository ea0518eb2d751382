// A Document as running text, with its changes and comments in the margin.
import type { ShownDocument } from "@junior-sealed/agent";
import { createElement, memo, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { BlockView, Note, type Passage } from "./blocks.tsx";
import { Margin } from "./margin.tsx";
import { type Change, placeChanges, type Section, sectionsOf, stretchesOf } from "./sections.ts";

/** A document of more stretches than this is drawn as it is scrolled. */
const STRETCHES_AT_ONCE = 6;

const within = ({ start, end }: Section, passage?: Passage): Passage | undefined =>
  passage && passage.start < end && start < passage.end ? passage : undefined;

const SectionView = memo(function SectionView(props: {
  section: Section;
  changes?: Change[];
  passage?: Passage;
}): ReactNode {
  const { section, passage } = props;
  return (
    <div className={section.caption && !section.block ? "block part-start" : "block"}>
      <Margin {...props} />
      <div className="wording">
        {section.caption && <Note>{section.caption}</Note>}
        {section.block && <BlockView block={section.block} passage={passage} />}
      </div>
    </div>
  );
});

interface StretchProps {
  sections: Section[];
  changes: Map<Section | undefined, Change[]>;
  passage?: Passage;
  isLazy: boolean;
}

const Stretch = memo(function Stretch({ sections, changes, passage, isLazy }: StretchProps): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const [isDrawn, setDrawn] = useState(false);
  if (!isDrawn && (passage || !isLazy)) setDrawn(true);
  useEffect(() => {
    if (isDrawn || !box.current) return;
    const observer = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && setDrawn(true),
      { root: box.current.closest(".reading"), rootMargin: "200% 0px" },
    );
    observer.observe(box.current);
    return () => observer.disconnect();
  }, [isDrawn]);
  return (
    <div ref={box} className="stretch">
      {isDrawn &&
        sections.map((section, key) =>
          createElement(SectionView, {
            key,
            section,
            changes: changes.get(section),
            passage: within(section, passage),
          }),
        )}
    </div>
  );
});

export function DocumentText({
  document,
  changes,
  passage,
}: {
  document: ShownDocument;
  /** Those that can be answered, which only a .docx file has. */
  changes?: Change[];
  passage?: Passage;
}): ReactNode {
  const sections = useMemo(() => sectionsOf(document), [document]);
  const stretches = useMemo(() => stretchesOf(sections), [sections]);
  const placed = useMemo(() => placeChanges(sections, changes ?? []), [sections, changes]);
  const isLong = stretches.length > STRETCHES_AT_ONCE;
  const hasMargin =
    placed.size > 0 || sections.some(({ marks, threads, hasHidden }) => marks.length + threads.length > 0 || hasHidden);
  return (
    <div className={["page", document.format, isLong && "long", hasMargin && "has-margin"].filter(Boolean).join(" ")}>
      {stretches.map((own, key) =>
        createElement(Stretch, {
          key,
          sections: own,
          changes: placed,
          passage: own.some((section) => within(section, passage)) ? passage : undefined,
          isLazy: isLong && key > 0,
        }),
      )}
    </div>
  );
}
