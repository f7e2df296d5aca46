import type { ReactNode } from "react";
import { useHasRole } from "@/shared/api/session";
import { EmptyState } from "./empty-state";

export function AdminOnly({ children }: { children: ReactNode }) {
  if (useHasRole("admin")) return children;
  return <EmptyState title="This needs an administrator">Ask one to do it, or to change your role.</EmptyState>;
}
