import { useQuery } from "@tanstack/react-query";
import { api, hasStatus, unwrap } from "./client";
import { ME_KEY } from "./query-client";
import type { UserRole } from "./types";

const RANK: Record<UserRole, number> = { viewer: 0, operator: 1, approver: 2, admin: 3 };

async function getMe() {
  try {
    return await unwrap(api.GET("/api/v1/me"));
  } catch (error) {
    if (hasStatus(error, 401)) return null;
    throw error;
  }
}

/** The data is null while nobody is signed in. */
export const useMe = () => useQuery({ queryKey: ME_KEY, queryFn: getMe, staleTime: 30_000, refetchInterval: 60_000 });

export function useHasRole(role: UserRole) {
  const me = useMe().data;
  return !!me && RANK[me.role] >= RANK[role];
}
