import { Fragment, type ReactNode } from "react";
import classes from "./ui.module.css";

/** Names beside values. Those with no value are left out. */
export function Facts({ items }: { items: Record<string, ReactNode> }) {
  return (
    <dl className={classes.facts}>
      {Object.entries(items)
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}
