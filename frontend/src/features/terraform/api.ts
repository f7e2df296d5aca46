import { useMutation, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";
import type { Schemas } from "@/shared/api/types";
import { formatBytes } from "@/shared/lib/format";
import { readText } from "@/shared/lib/read-text";
import { documentIn, strip } from "./strip";

type Attributes = Schemas["PlanAttributesOut"];

// A plan for hundreds of hosts takes longer than other requests may.
const TIMEOUT_MS = 600_000;

export const useAttributes = () =>
  useQuery({
    queryKey: ["terraform-attributes"],
    queryFn: () => unwrap(api.GET("/api/v1/terraform/attributes")),
    refetchInterval: false,
  });

/** The whole plan never leaves the browser. */
export const useCheck = (attributes: Attributes) =>
  useMutation({
    gcTime: 0,
    mutationFn: async (file: File) => {
      if (file.size > attributes.largest_plan)
        throw new Error(
          `The plan is larger than ${formatBytes(attributes.largest_plan)}. Plan fewer systems at a time.`,
        );
      const body = strip(documentIn(await readText(file)), attributes) as Record<string, unknown>;
      return unwrap(
        api.POST("/api/v1/terraform/checks", {
          body,
          fetch: (request) => fetch(request, { signal: AbortSignal.timeout(TIMEOUT_MS) }),
        }),
      );
    },
  });
