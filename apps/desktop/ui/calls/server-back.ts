import { useEffect, useEffectEvent } from "react";

const news = new EventTarget();

export const announceServerBack = (): void => void news.dispatchEvent(new Event("back"));

/** Calls `react` when the server answers again after an outage. */
export function useServerBack(react: () => void): void {
  const onBack = useEffectEvent(react);
  useEffect(() => {
    const listener = (): void => onBack();
    news.addEventListener("back", listener);
    return () => news.removeEventListener("back", listener);
  }, []);
}
