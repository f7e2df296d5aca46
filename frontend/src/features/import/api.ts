import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";
import type { Schemas } from "@/shared/api/types";
import { bodyOf, type Upload } from "./upload";

export type Preview = Schemas["ImportPreviewOut"];

export const useCommands = () =>
  useQuery({
    queryKey: ["import-commands"],
    queryFn: () => unwrap(api.GET("/api/v1/imports/commands")),
    refetchInterval: false,
  });

const previewImport = async (upload: Upload) =>
  unwrap(api.POST("/api/v1/imports/preview", { body: await bodyOf(upload) }));

/** `revision` stands for the upload in the key, which megabytes of text would make slow. */
export const usePreview = (upload: Upload | null, revision: number) =>
  useQuery({
    queryKey: ["import-preview", revision],
    queryFn: upload ? () => previewImport(upload) : skipToken,
    placeholderData: keepPreviousData,
    gcTime: 0,
    retry: false,
    refetchInterval: false,
    refetchOnWindowFocus: false,
  });

export const importHost = async (upload: Upload) => unwrap(api.POST("/api/v1/imports", { body: await bodyOf(upload) }));
