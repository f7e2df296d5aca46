import { skipToken, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";
import { refreshInterval } from "@/shared/api/refresh";
import type { Schemas, System } from "@/shared/api/types";
import { usePaged } from "@/shared/api/use-paged";
import type { Content } from "./draft";

export type Policy = Required<Schemas["PolicyOut"]>;
export type Choices = Schemas["PolicyChoicesOut"];
export type Preview = Schemas["PolicyPreviewOut"];

const ONCE = { refetchInterval: false, refetchOnWindowFocus: false, refetchOnReconnect: false, retry: false } as const;

export const POLICY_KEY = ["policy"];

export const usePolicy = () =>
  useQuery({
    queryKey: POLICY_KEY,
    queryFn: async () => (await unwrap(api.GET("/api/v1/policy"))) as Policy,
    refetchInterval: ({ state }) => refreshInterval(!!state.data?.hosts_to_judge),
  });

export const useChoices = () =>
  useQuery({ queryKey: ["policy-choices"], queryFn: () => unwrap(api.GET("/api/v1/policy/choices")) });

export const useVersions = () =>
  usePaged(["policy-versions"], (query) => unwrap(api.GET("/api/v1/policy/versions", { params: { query } })), {
    size: 20,
  });

async function getAllSystems() {
  const systems: System[] = [];
  for (;;) {
    const query = { limit: 1000, offset: systems.length };
    const { items, total } = await unwrap(api.GET("/api/v1/systems", { params: { query } }));
    systems.push(...items);
    if (items.length === 0 || systems.length >= total) return systems;
  }
}

export const useAllSystems = () =>
  useQuery({ queryKey: ["all-systems"], queryFn: getAllSystems, refetchInterval: false });

const previewAfter = (content: Content, after: number) =>
  unwrap(api.POST("/api/v1/policy/preview", { body: { ...content, after } }));

/** The policy both as text and as a document, or an error with the cause. */
export const readPolicy = (content: Content) =>
  unwrap(api.POST("/api/v1/policy/preview", { body: { ...content, validate_only: true } }));

export const useReading = (content: Content | null) =>
  useQuery({
    queryKey: ["policy-reading", content],
    queryFn: content ? () => readPolicy(content) : skipToken,
    staleTime: Number.POSITIVE_INFINITY,
    ...ONCE,
  });

/** Every page of the preview, as one. */
export const usePreview = (content: Content, onProgress: (page: Preview) => void) =>
  useQuery({
    queryKey: ["policy-preview", content],
    async queryFn({ signal }) {
      let whole = await previewAfter(content, 0);
      while (whole.next !== null) {
        signal.throwIfAborted();
        onProgress(whole);
        const page = await previewAfter(content, whole.next);
        whole = {
          ...page,
          changes: [...whole.changes, ...page.changes],
          status_changes: [...whole.status_changes, ...page.status_changes],
          failed_hosts: [...whole.failed_hosts, ...page.failed_hosts],
        };
      }
      return whole;
    },
    gcTime: 0,
    ...ONCE,
  });

export const savePolicy = async (body: { text: string; comment: string; based_on: number }) =>
  (await unwrap(api.PUT("/api/v1/policy", { body }))) as Policy;
