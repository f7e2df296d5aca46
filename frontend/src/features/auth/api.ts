import { useMutation, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";
import { switchUser } from "@/shared/api/query-client";
import type { Schemas } from "@/shared/api/types";
import { useAction } from "@/shared/api/use-action";

/** Read once for each showing of the form, since the server tells of a refusal only once. */
export const useSignInMethods = () =>
  useQuery({
    queryKey: ["sign-in-methods"],
    queryFn: () => unwrap(api.GET("/api/v1/session/methods")),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
    refetchInterval: false,
  });

export const useSignIn = () =>
  useMutation({
    mutationFn: (body: Schemas["SignInIn"]) => unwrap(api.POST("/api/v1/session", { body })),
    onSuccess: (me) => switchUser(me),
  });

export const useSignOut = () =>
  useMutation({ mutationFn: () => unwrap(api.DELETE("/api/v1/session")), onSuccess: () => switchUser(null) });

export const useChangePassword = () =>
  useAction((body: Schemas["PasswordIn"]) => unwrap(api.PUT("/api/v1/me/password", { body })));
