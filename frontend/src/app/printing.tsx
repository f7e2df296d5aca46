import { useWindowEvent } from "@mantine/hooks";
import { useRef } from "react";
import { formatTime } from "@/shared/lib/format";

const SCHEME = "data-mantine-color-scheme";

/** Does for paper what CSS cannot: the light theme, everything unfolded, and where and when the page was read. */
export function Printing() {
  const line = useRef<HTMLParagraphElement>(null);

  // The browser lays the page out as soon as this returns, so it cannot wait for React.
  useWindowEvent("beforeprint", () => {
    const root = document.documentElement;
    const scheme = root.getAttribute(SCHEME) ?? "light";
    const folded = document.querySelectorAll<HTMLDetailsElement>("details:not([open])");
    root.setAttribute(SCHEME, "light");
    for (const each of folded) each.open = true;
    line.current?.replaceChildren(`Diskscape · ${formatTime(Date.now())} · ${window.location.href}`);

    function restore() {
      root.setAttribute(SCHEME, scheme);
      for (const each of folded) each.open = false;
    }
    window.addEventListener("afterprint", restore, { once: true });
  });

  return <p ref={line} data-print-only />;
}
