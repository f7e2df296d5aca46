const UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

export function formatBytes(bytes: number | null): string | null {
  if (bytes === null) return null;
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), UNITS.length - 1);
  const value = bytes / 1024 ** power;
  return `${Number(value.toFixed(value < 10 ? 1 : 0))} ${UNITS[power]}`;
}

export const plural = (count: number, one: string, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

export function formatAge(time: string, now: number): string {
  const elapsed = now - Date.parse(time);
  const minutes = Math.floor(Math.abs(elapsed) / 60_000);
  if (minutes < 1) return elapsed < -5_000 ? "within a minute" : "just now";
  const hours = Math.floor(minutes / 60);
  const span = hours < 1 ? `${minutes} min` : hours < 48 ? `${hours} h` : `${Math.floor(hours / 24)} days`;
  return elapsed < 0 ? `in ${span}` : `${span} ago`;
}

const TIME = new Intl.DateTimeFormat(undefined, {
  year: "numeric",
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  timeZoneName: "short",
});

/** In the reader's zone, which it names. */
export const formatTime = (time: string | number) => TIME.format(new Date(time));

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });
const CLOCK = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", timeZoneName: "short" });

export const formatDate = (time: string) => DATE.format(new Date(time));
export const formatDay = (time: string) => DAY.format(new Date(time));
export const formatClock = (time: string) => CLOCK.format(new Date(time));

export const joined = (parts: (string | null | undefined | false)[], separator = " · ") =>
  parts.filter(Boolean).join(separator);

/** Ends a reason with a full stop. Its first word may be a host or a file, so its case stays. */
export const withStop = (text: string) => (/[.!?]$/.test(text) ? text : `${text}.`);

/** The server's reasons are clauses. One that starts with a file, a command or a host keeps that name's letters. */
export const asSentence = (reason: string) =>
  withStop(reason).replace(/^(?=(the|an?|no|none|nothing|only|its?|this|there|some|one|two) )./, (letter) =>
    letter.toUpperCase(),
  );
