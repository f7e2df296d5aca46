import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";
import { sendFile } from "@/shared/api/send-file";
import type { Schemas } from "@/shared/api/types";
import { useAction } from "@/shared/api/use-action";
import { usePaged } from "@/shared/api/use-paged";

export type PriceList = Schemas["PriceListOut"];
export type Sum = Schemas["SumOut"];

/** A page of these two lists also holds the sum of all its pages. This one prices every host, so it is not polled. */
export function useCost() {
  const list = usePaged(["cost"], (query) => unwrap(api.GET("/api/v1/cost", { params: { query } })), { live: false });
  return { list, whole: list.query.data as Schemas["CostOut"] | undefined };
}

export function useSavings() {
  const list = usePaged(["savings"], (query) => unwrap(api.GET("/api/v1/cost/savings", { params: { query } })));
  return { list, whole: list.query.data as Schemas["SavingsOut"] | undefined };
}

export const useSystemCost = (system_id: number) =>
  useQuery({
    queryKey: ["system-cost", system_id],
    queryFn: () => unwrap(api.GET("/api/v1/systems/{system_id}/cost", { params: { path: { system_id } } })),
  });

export const usePrices = () =>
  useQuery({
    queryKey: ["prices"],
    queryFn: () => unwrap(api.GET("/api/v1/prices")),
  });

export const useUploadPrices = () => useAction((file: File) => sendFile("/api/v1/prices", file, () => {}));
export const useRemovePrices = () => useAction(() => unwrap(api.DELETE("/api/v1/prices")));
