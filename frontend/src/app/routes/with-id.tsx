import type { ComponentType } from "react";
import { useParams } from "react-router";
import { NotFoundRoute } from "./not-found";

/** Hands a page the `:id` of its address, if that is a number. */
export function WithId({ page: Page }: { page: ComponentType<{ id: number }> }) {
  const { id = "" } = useParams();
  return /^[1-9]\d{0,14}$/.test(id) ? <Page id={Number(id)} /> : <NotFoundRoute />;
}
