import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";
import { refreshOnConflict } from "@/shared/api/conflict";
import { refreshInterval } from "@/shared/api/refresh";
import type { Schemas } from "@/shared/api/types";
import { usePaged } from "@/shared/api/use-paged";

export type Item = Schemas["Item"];
export type Checklist = Schemas["ChecklistOut"];
export type Stage = Checklist["stage"];
export type Signoff = Schemas["SignoffOut"];
export type BoardEntry = Schemas["BoardEntry"];
export type ManualItem = Schemas["ManualItemOut"];

const of = (system_id: number) => ({ params: { path: { system_id } } });

export const useChecklist = (id: number) =>
  useQuery({
    queryKey: ["checklist", id],
    queryFn: () => unwrap(api.GET("/api/v1/systems/{system_id}/checklist", of(id))),
    refetchInterval: ({ state }) => refreshInterval(state.data?.judging_owed),
  });

export const useSignoffs = (system_id: number) =>
  usePaged(["signoffs", system_id], (query) =>
    unwrap(api.GET("/api/v1/systems/{system_id}/signoffs", { params: { path: { system_id }, query } })),
  );

// The server builds a whole checklist for each entry, so a page is short.
export const useBoard = (done: boolean) =>
  usePaged(
    ["golives", done],
    (range) => unwrap(api.GET("/api/v1/golives", { params: { query: { done, ...range } } })),
    { size: 20 },
  );

/** The generated type demands every key that has a default, but the server keeps what is left out. */
export const plan = (id: number, change: Partial<Schemas["GoLiveIn"]>) =>
  unwrap(api.PATCH("/api/v1/systems/{system_id}/golive", { ...of(id), body: change as Schemas["GoLiveIn"] }));

export const submit = (id: number, body: Schemas["DigestIn"]) =>
  unwrap(api.POST("/api/v1/systems/{system_id}/submissions", { ...of(id), body })).catch(refreshOnConflict);

export const sign = (id: number, body: Schemas["DigestIn"]) =>
  unwrap(api.POST("/api/v1/systems/{system_id}/signoffs", { ...of(id), body })).catch(refreshOnConflict);

export const reject = (id: number, body: Schemas["RejectionIn"]) =>
  unwrap(api.POST("/api/v1/systems/{system_id}/rejections", { ...of(id), body })).catch(refreshOnConflict);

export const revoke = (signoff_id: number, reason: string) =>
  unwrap(api.POST("/api/v1/signoffs/{signoff_id}/revocation", { params: { path: { signoff_id } }, body: { reason } }));

export const tick = (system_id: number, item_id: number, body: Schemas["TickIn"]) =>
  unwrap(
    api.PUT("/api/v1/systems/{system_id}/ticks/{item_id}", { params: { path: { system_id, item_id } }, body }),
  ).catch(refreshOnConflict);

export const untick = (system_id: number, item_id: number) =>
  unwrap(api.DELETE("/api/v1/systems/{system_id}/ticks/{item_id}", { params: { path: { system_id, item_id } } }));

export const useTemplate = () =>
  useQuery({ queryKey: ["checklist-items"], queryFn: () => unwrap(api.GET("/api/v1/checklist-items")) });

export const saveManualItem = (item_id: number | undefined, body: Schemas["ManualItemIn"]) =>
  item_id
    ? unwrap(api.PUT("/api/v1/checklist-items/{item_id}", { params: { path: { item_id } }, body }))
    : unwrap(api.POST("/api/v1/checklist-items", { body }));

export const removeManualItem = (item_id: number) =>
  unwrap(api.DELETE("/api/v1/checklist-items/{item_id}", { params: { path: { item_id } } }));
