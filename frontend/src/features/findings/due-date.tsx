import { daysUntil, startOfDay } from "@/shared/lib/days";
import { formatDate } from "@/shared/lib/format";
import { ToneBadge } from "@/shared/ui/status-badge";

export function DueDate({ day }: { day: string }) {
  const date = (
    <time dateTime={day} style={{ whiteSpace: "nowrap" }}>
      {formatDate(startOfDay(day))}
    </time>
  );
  return daysUntil(day) < 0 ? <ToneBadge tone="critical">Overdue: {date}</ToneBadge> : date;
}
