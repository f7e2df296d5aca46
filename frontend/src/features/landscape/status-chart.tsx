import { Fragment } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/shared/api/types";
import { ENVIRONMENTS, keysOf, STATUSES } from "@/shared/lib/labels";
import { ToneIcon } from "@/shared/ui/status-badge";
import classes from "./overview.module.css";

type Counts = Schemas["EnvironmentCounts"];

const totalOf = ({ critical, warning, unknown, ok }: Counts) => critical + warning + unknown + ok;

/** Drawn with CSS, since the chart library would take this page past its limit of JavaScript. */
export function StatusChart({ counts }: { counts: Counts[] }) {
  const longest = Math.max(...counts.map(totalOf));
  return (
    <div className={classes.chart}>
      {counts.map((row) => (
        <Fragment key={row.environment}>
          {ENVIRONMENTS[row.environment]}
          <div className={classes.bar} style={{ width: `${(100 * totalOf(row)) / longest}%` }}>
            {keysOf(STATUSES)
              .filter((status) => row[status] > 0)
              .map((status) => {
                const label = `${ENVIRONMENTS[row.environment]}: ${row[status]} ${STATUSES[status]}`;
                const to = `/?environment=${row.environment}&status=${status}`;
                return (
                  <Link
                    key={status}
                    to={to}
                    title={label}
                    aria-label={label}
                    data-tone={status}
                    style={{ flexGrow: row[status] }}
                  >
                    <ToneIcon tone={status} size={12} />
                    {row[status]}
                  </Link>
                );
              })}
          </div>
        </Fragment>
      ))}
    </div>
  );
}
