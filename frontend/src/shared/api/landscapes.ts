import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "./client";

/** All that the user has, also those without hosts. */
export const useLandscapes = () =>
  useQuery({
    queryKey: ["landscapes"],
    queryFn: () => unwrap(api.GET("/api/v1/landscapes", { params: { query: { limit: 1000 } } })),
  });
