const NAME = new Intl.DateTimeFormat("en", { month: "long", year: "numeric" });

/** By keys such as 2026-03, from the running month back to `earliest`, and at least one year back. */
export function monthsSince(earliest: string | undefined) {
  const months: Record<string, string> = {};
  const now = new Date();
  for (let back = 0; ; back++) {
    const first = new Date(now.getFullYear(), now.getMonth() - back);
    const key = `${first.getFullYear()}-${String(first.getMonth() + 1).padStart(2, "0")}`;
    if (back > 12 && !(earliest && key >= earliest)) return months;
    months[key] = NAME.format(first);
  }
}
