import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "./client";
import { refreshInterval } from "./refresh";

// What several features need to know about the installation as a whole.

export const useAbout = () =>
  useQuery({ queryKey: ["about"], queryFn: () => unwrap(api.GET("/api/v1/about")), refetchInterval: false });

export const useLandscape = () =>
  useQuery({ queryKey: ["landscape"], queryFn: () => unwrap(api.GET("/api/v1/landscape")) });

export const useAzure = () =>
  useQuery({
    queryKey: ["azure"],
    queryFn: () => unwrap(api.GET("/api/v1/azure")),
    refetchInterval: ({ state }) => refreshInterval(state.data?.subscriptions.some((each) => each.sweeping)),
  });
