import { useQuery } from "@tanstack/react-query";
import { createContext, useContext } from "react";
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

/** The landscape that a page is about. A person's role can differ from one landscape to the next. */
export const PageLandscape = createContext<string | null>(null);

/** The landscapes in which the user has the role, or null for all. */
export function useLandscapesAs(role: UserRole): string[] | null {
  const me = useMe().data;
  if (!me || RANK[me.role] < RANK[role]) return [];
  return me.landscapes_by_role?.[role] ?? me.landscapes ?? null;
}

/** In the page's landscape or, on a page about several, in any. */
export function useHasRole(role: UserRole) {
  const [held, here] = [useLandscapesAs(role), useContext(PageLandscape)];
  return !held || (here ? held.includes(here) : held.length > 0);
}

/** For what concerns the whole installation. */
export const useHasRoleEverywhere = (role: UserRole) => useLandscapesAs(role) === null;
