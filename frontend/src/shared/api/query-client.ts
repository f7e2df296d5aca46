import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { ApiError, hasStatus } from "./client";
import { refreshInterval } from "./refresh";
import type { Schemas } from "./types";

export const ME_KEY = ["me"];

/** Drops whatever the user before could see. */
export function switchUser(me: Schemas["MeOut"] | null) {
  queryClient.setQueryData(ME_KEY, me);
  queryClient.removeQueries({ predicate: (query) => query.queryKey[0] !== ME_KEY[0] });
}

function onError(error: Error) {
  if (hasStatus(error, 401)) switchUser(null);
  // The role has changed since the page was drawn.
  if (hasStatus(error, 403)) void queryClient.invalidateQueries({ queryKey: ME_KEY });
}

export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError }),
  mutationCache: new MutationCache({ onError }),
  defaultOptions: {
    queries: {
      // By default an offline browser pauses its queries, and old data would pass for current.
      networkMode: "always",
      refetchOnReconnect: true,
      refetchInterval: () => refreshInterval(),
      staleTime: 1_000,
      gcTime: 60_000,
      retry: (failures, error) => failures < 1 && !(error instanceof ApiError && error.status >= 400),
    },
    // Their results hold secrets.
    mutations: { networkMode: "always", gcTime: 0 },
  },
});
