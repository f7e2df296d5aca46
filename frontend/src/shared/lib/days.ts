// A day is written as in a date field, 2026-03-02, and is meant in the reader's zone.

export function dayFromToday(days: number, now = new Date()) {
  return new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() + days)).toISOString().slice(0, 10);
}

/** A date field also hands on the years that are passed through while one is typed, such as 0020. */
export const isDay = (text: string | undefined): text is string =>
  /^2\d{3}-\d\d-\d\d$/.test(text ?? "") && new Date(`${text}T00:00Z`).toJSON()?.slice(0, 10) === text;

export const startOfDay = (day: string) => new Date(`${day}T00:00`).toISOString();
export const endOfDay = (day: string) => new Date(`${day}T23:59:59.999`).toISOString();

export const daysUntil = (day: string, now = new Date()) =>
  (Date.parse(day) - Date.parse(dayFromToday(0, now))) / DAY_MS;

export const DAY_MS = 86_400_000;

export const BROWSER_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** In the browser's zone, as a datetime-local field wants it. */
export function toLocalMinute(time: string | number) {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}
