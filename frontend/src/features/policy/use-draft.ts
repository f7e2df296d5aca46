import { useLocalStorage } from "@mantine/hooks";
import { useHasRoleEverywhere, useMe } from "@/shared/api/session";
import type { Draft } from "./draft";

/** Kept in the browser for each user, so that it outlives a reload, a closed tab and an expired session. */
export function useDraft() {
  const [draft, setDraft] = useLocalStorage<Draft | null>({
    key: `diskscape-policy-draft:${useMe().data?.username}`,
    defaultValue: null,
    getInitialValueInEffect: false,
  });
  return [useHasRoleEverywhere("admin") ? draft : null, setDraft] as const;
}
