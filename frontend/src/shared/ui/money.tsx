export const formatMoney = (amount: number, currency: string) =>
  `${amount.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 })} ${currency}`;

export function Money({ amount, currency }: { amount: number | null | undefined; currency: string }) {
  return (
    <span style={{ whiteSpace: "nowrap", fontVariantNumeric: "tabular-nums" }}>
      {typeof amount === "number" ? formatMoney(amount, currency) : "Not known"}
    </span>
  );
}
