import type { ComponentType } from "react";
import { useParams } from "react-router";
import { parseId } from "@/shared/lib/ids";
import { NotFoundRoute } from "./not-found";

/** Hands a page the `:id` of its address, if that is a number. */
export function WithId({ page: Page }: { page: ComponentType<{ id: number }> }) {
  const id = parseId(useParams().id);
  return id ? <Page id={id} /> : <NotFoundRoute />;
}
