import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";

export const useStepsTaken = (enabled = true) =>
  useQuery({ queryKey: ["first-steps"], queryFn: () => unwrap(api.GET("/api/v1/first-steps")), enabled });
