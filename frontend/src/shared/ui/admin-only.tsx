import type { ReactNode } from "react";
import { useHasRole } from "@/shared/api/session";
import { EmptyState } from "./empty-state";

export function AdminOnly({ children }: { children: ReactNode }) {
  if (useHasRole("admin")) return children;
  return (
    <EmptyState title="You need the administrator role">
      Ask an administrator to do this, or to change your role.
    </EmptyState>
  );
}
