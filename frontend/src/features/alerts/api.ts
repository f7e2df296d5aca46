import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";
import type { Schemas } from "@/shared/api/types";

export type Alerting = Schemas["AlertingOut"];
export type Message = Schemas["MessageOut"];
export type Recipient = Schemas["RecipientOut"];

export const useAlerting = () => useQuery({ queryKey: ["alerting"], queryFn: () => unwrap(api.GET("/api/v1/alerts")) });

export const sendTest = (recipient_id: number | null) =>
  unwrap(api.POST("/api/v1/alerts/tests", { body: { recipient_id } }));

export const retry = (message_id: number | null) =>
  unwrap(api.POST("/api/v1/alerts/retries", { body: { message_id } }));

export const dismiss = (message_id: number | null) =>
  unwrap(api.POST("/api/v1/alerts/dismissals", { body: { message_id } }));
