import type { ReactNode } from "react";
import { Notice } from "@/shared/ui/notice";
import type { Tone } from "@/shared/ui/status-badge";
import classes from "./golive.module.css";

type Props = { title: string; changes: string[]; tone?: Tone; children?: ReactNode };

export function Changes({ title, changes, tone = "warning", children }: Props) {
  return (
    <Notice tone={tone} title={title} role="status">
      <ul className={classes.lines}>
        {[...new Set(changes)].map((change) => (
          <li key={change}>{change}</li>
        ))}
      </ul>
      {children}
    </Notice>
  );
}
