import { api, unwrap } from "@/shared/api/client";
import type { Schemas } from "@/shared/api/types";
import { usePaged } from "@/shared/api/use-paged";

export const useUsers = () => usePaged(["users"], (query) => unwrap(api.GET("/api/v1/users", { params: { query } })));

export const createUser = (body: Schemas["UserIn"]) => unwrap(api.POST("/api/v1/users", { body }));

export const updateUser = (user_id: number, body: Schemas["UserChange"]) =>
  unwrap(api.PATCH("/api/v1/users/{user_id}", { params: { path: { user_id } }, body }));

export const resetPassword = (user_id: number) =>
  unwrap(api.POST("/api/v1/users/{user_id}/password-reset", { params: { path: { user_id } } }));
