import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";
import { refreshInterval } from "@/shared/api/refresh";
import type { Schemas } from "@/shared/api/types";

export const useSystem = (system_id: number) =>
  useQuery({
    queryKey: ["system", system_id],
    queryFn: () => unwrap(api.GET("/api/v1/systems/{system_id}", { params: { path: { system_id } } })),
    refetchInterval: ({ state }) => refreshInterval(state.data?.hosts.some((host) => host.judging_owed)),
  });

export const updateSystem = (system_id: number, body: Schemas["SystemChange"]) =>
  unwrap(api.PATCH("/api/v1/systems/{system_id}", { params: { path: { system_id } }, body }));

export async function findSystemId(sid: string, landscape: string) {
  const [system] = (await unwrap(api.GET("/api/v1/systems", { params: { query: { sid, landscape } } }))).items;
  if (!system) throw new Error(`No host of ${sid.toUpperCase()} has reported in the landscape ${landscape}.`);
  return system.id;
}
