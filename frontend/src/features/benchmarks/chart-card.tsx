import { type ReactNode, Suspense } from "react";
import { Loading } from "@/shared/ui/loaded";
import { Hint } from "@/shared/ui/page";
import classes from "./benchmarks.module.css";

type Props = { title: string; about?: string; height: number; children: ReactNode };

/** Holds the place of a chart while its code loads. */
export function ChartCard({ title, about, height, children }: Props) {
  return (
    <section className={classes.card} aria-label={title}>
      <h3>{title}</h3>
      {about && <Hint>{about}</Hint>}
      <div style={{ height }}>
        <Suspense fallback={<Loading />}>{children}</Suspense>
      </div>
    </section>
  );
}
