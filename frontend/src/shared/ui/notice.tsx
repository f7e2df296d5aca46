import type { ReactNode } from "react";
import { type Tone, ToneIcon } from "./status-badge";
import classes from "./ui.module.css";

type Props = { tone: Tone; title?: string; children?: ReactNode; role?: "alert" | "status" };

export function Notice({ tone, title, children, role }: Props) {
  return (
    <div className={classes.notice} data-tone={tone} role={role}>
      <ToneIcon tone={tone} size={16} />
      <div>
        {title && <strong>{title} </strong>}
        {children}
      </div>
    </div>
  );
}

export function ErrorNotice({ error }: { error: Error | null }) {
  if (!error) return null;
  return (
    <Notice tone="critical" role="alert">
      {error.message}
    </Notice>
  );
}
