const isPlausible = (time: number) => time >= Date.UTC(2000, 0) && time < Date.UTC(9000, 0);

/** The text itself if it is a time with a zone, since parsing would drop its microseconds. */
export const validTime = (text: string | undefined) =>
  text && /^\d{4}-\d\d-\d\dT.+(Z|[+-]\d\d:\d\d)$/.test(text) && isPlausible(Date.parse(text)) ? text : undefined;

/** The end of that minute, so that picking the time shown beside a change includes the change. */
export function fromLocalMinute(text: string) {
  const time = Date.parse(text);
  return isPlausible(time) ? new Date(time + 59_999).toISOString() : null;
}

export const justBefore = (time: string) => new Date(Date.parse(time) - 1).toISOString();
