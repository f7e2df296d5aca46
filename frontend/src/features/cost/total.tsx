import { Paper, Text } from "@mantine/core";
import { Link } from "react-router";
import { plural } from "@/shared/lib/format";
import { EmptyState } from "@/shared/ui/empty-state";
import { Fold } from "@/shared/ui/fold";
import { formatMoney } from "@/shared/ui/money";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import type { PriceList, Sum } from "./api";

type Props = { title: string; sum: Sum; prices: PriceList; notes?: string[] };

export function Total({ title, sum, prices, notes = [] }: Props) {
  const isDoubtful = prices.source === "made-up" || prices.warning;
  const details = [sum.why, ...notes].filter(Boolean);
  return (
    <>
      {isDoubtful && <Notice tone="warning">{prices.origin}</Notice>}
      <Paper component="section" aria-label={title} withBorder p="sm">
        <Hint>{title}</Hint>
        <Text fw={600} fz="xl">
          {amountOf(sum, prices.currency)}
        </Text>
        {sum.monthly === null && <Text size="sm">The total is not known. {unpriced(sum)}</Text>}
        {!isDoubtful && <Hint>{prices.origin}</Hint>}
        {details.length > 0 && (
          <Fold summary="Details, and what is not included">
            {details.map((text) => (
              <Hint key={text}>{text}</Hint>
            ))}
          </Fold>
        )}
      </Paper>
    </>
  );
}

/** Where a price is missing, the part that has one is shown, but never as the total. */
export function amountOf({ monthly, priced_part: part }: Sum, currency: string) {
  if (monthly !== null) return formatMoney(monthly, currency);
  return part > 0 ? `At least ${formatMoney(part, currency)}` : "Not known";
}

export const unpriced = (sum: Sum) => `A price is missing for ${plural(sum.unpriced, "item")}.`;

export function NoPrices() {
  return (
    <EmptyState title="Diskscape has no prices yet">
      It reads them from Azure, or from a file that an administrator uploads.{" "}
      <Link to="/cost?tab=prices">See how to get prices</Link>
    </EmptyState>
  );
}
