import { Paper, Stack, Title } from "@mantine/core";
import { Link } from "react-router";
import { api, unwrap } from "@/shared/api/client";
import type { NotEvaluated } from "@/shared/api/types";
import { usePaged } from "@/shared/api/use-paged";
import { plural, withStop } from "@/shared/lib/format";
import { useUrlState } from "@/shared/lib/use-url-state";
import { EmptyState } from "@/shared/ui/empty-state";
import { NoMatch, SearchFilter } from "@/shared/ui/filters";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";

const keyOf = (entry: NotEvaluated) => `${entry.rule} ${entry.sids} ${entry.reason}`;

function Entries({ entries }: { entries: NotEvaluated[] }) {
  return (
    <Stack component="ul" gap={2} my={2} pl="md">
      {entries.map((entry) => {
        const subject = entry.mounts.join(", ") || entry.sids.join(", ");
        return (
          <li key={keyOf(entry)}>
            <code>{entry.rule}</code>
            {subject && ` on ${subject}`}: {withStop(entry.reason)}
          </li>
        );
      })}
    </Stack>
  );
}

/** One host's rules that lacked evidence. Those that keep it from being OK stand out. */
export function NotEvaluatedRules({ entries, open }: { entries: NotEvaluated[]; open?: boolean }) {
  const blinding = entries.filter((entry) => entry.blinds);
  const quiet = entries.filter((entry) => !entry.blinds);
  return (
    <>
      {blinding.length > 0 && (
        <Notice tone="unknown" title="Not evaluated, so the status cannot be OK:">
          <Entries entries={blinding} />
        </Notice>
      )}
      {quiet.length > 0 && (
        <Hint>
          <details open={open}>
            <summary>{plural(quiet.length, "check")} not evaluated, with no effect on the status</summary>
            <Entries entries={quiet} />
          </details>
        </Hint>
      )}
    </>
  );
}

export function NotEvaluatedList() {
  const filters = { q: useUrlState().get("q") };
  const list = usePaged(["not-evaluated", filters], (range) =>
    unwrap(api.GET("/api/v1/not-evaluated", { params: { query: { ...filters, ...range } } })),
  );
  const empty = filters.q ? (
    <NoMatch what="host" filters={filters} />
  ) : (
    <EmptyState title="No rule lacked evidence">
      A rule that cannot be judged on a host is listed here with the reason.
    </EmptyState>
  );
  return (
    <>
      <SearchFilter label="Search SID or host" />
      <PagedList list={list} empty={empty}>
        {(hosts) =>
          hosts.map((host) => (
            <Paper key={host.host_id} withBorder p="xs">
              <Stack gap={6}>
                <Title order={2} fz="md">
                  <Link to={`/hosts/${host.host_id}`}>{host.host}</Link>
                </Title>
                <NotEvaluatedRules entries={host.not_evaluated} open />
              </Stack>
            </Paper>
          ))
        }
      </PagedList>
    </>
  );
}
