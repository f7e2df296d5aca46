const CALM_MS = 30_000;
const BUSY_MS = 1_500;
const HURRY_FOR_MS = 10_000;

let hurryUntil = 0;

/** A change is judged in the background, so its effect shows only a moment after it was accepted. */
export function hurry() {
  hurryUntil = Date.now() + HURRY_FOR_MS;
}

export const refreshInterval = (busy = false) => (busy || Date.now() < hurryUntil ? BUSY_MS : CALM_MS);
