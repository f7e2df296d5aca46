import { useEffect } from "react";
import { api } from "@/shared/api/client";

const EVERY_MS = 60_000;
const SIGNS_OF_LIFE = ["pointerdown", "pointermove", "keydown", "wheel"];

/** Tells the server that a person is there. Requests cannot show that, since pages refresh by themselves. */
export function useActivity(isSignedIn: boolean) {
  useEffect(() => {
    if (!isSignedIn) return;
    const listening = new AbortController();
    let toldAt = 0;

    function tell() {
      if (Math.abs(Date.now() - toldAt) < EVERY_MS) return;
      toldAt = Date.now();
      // The page's own requests show a failure, or an ended session.
      api.POST("/api/v1/session/activity").catch(() => undefined);
    }

    for (const sign of SIGNS_OF_LIFE) {
      window.addEventListener(sign, tell, { capture: true, passive: true, signal: listening.signal });
    }
    return () => listening.abort();
  }, [isSignedIn]);
}
