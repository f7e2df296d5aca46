import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";
import type { Schemas } from "@/shared/api/types";
import { BROWSER_ZONE } from "@/shared/lib/days";

export type Report = Schemas["MonthlyReportOut"];
export type Landscape = Schemas["NamedLandscapeOut"];

export const useReport = (landscape_id: number, month: string | undefined) =>
  useQuery({
    queryKey: ["monthly-report", landscape_id, month],
    queryFn: () =>
      unwrap(
        api.GET("/api/v1/landscapes/{landscape_id}/monthly-report", {
          params: { path: { landscape_id }, query: { month, time_zone: BROWSER_ZONE } },
        }),
      ),
    // It reads two months of history, and is read like a document.
    refetchInterval: false,
  });

export const pdfPath = (landscapeId: number, month: string) =>
  `/landscapes/${landscapeId}/monthly-report.pdf?${new URLSearchParams({ month, time_zone: BROWSER_ZONE })}`;

export const useRecipients = () =>
  useQuery({
    queryKey: ["recipients", "all"],
    queryFn: () => unwrap(api.GET("/api/v1/alerts/recipients", { params: { query: { limit: 1000 } } })),
  });

export const sendNow = (landscape_id: number, month: string, recipient_id: number) =>
  unwrap(
    api.POST("/api/v1/landscapes/{landscape_id}/monthly-report/mails", {
      params: { path: { landscape_id } },
      body: { month, recipient_id },
    }),
  );
