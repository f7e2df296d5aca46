import { Paper, Stack, Title } from "@mantine/core";
import { Link } from "react-router";
import { api, unwrap } from "@/shared/api/client";
import type { NotEvaluated } from "@/shared/api/types";
import { usePaged } from "@/shared/api/use-paged";
import { asSentence, plural } from "@/shared/lib/format";
import { useUrlState } from "@/shared/lib/use-url-state";
import { EmptyState } from "@/shared/ui/empty-state";
import { NoMatch, SearchFilter } from "@/shared/ui/filters";
import { Fold } from "@/shared/ui/fold";
import { HostCommand } from "@/shared/ui/host-command";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { RuleLink } from "@/shared/ui/rule-link";
import { byReason, type Reason, type Unjudged } from "./reasons";

// Above this many, the volumes of a rule that does not affect the status are only counted.
const SUBJECTS_NAMED = 2;
const RULES_NAMED = 8;

/** `folded` is for a page that shows the next steps elsewhere. */
type Props = { entries: NotEvaluated[]; folded?: boolean; open?: boolean; inNewTab?: boolean };

/** One host's rules that lacked evidence, by reason. The reasons that keep it from being OK stand out. */
export function NotEvaluatedRules({ entries, folded, open, inNewTab }: Props) {
  const reasons = byReason(entries);
  const essential = reasons.filter((each) => each.essential.length > 0);
  const other = reasons.filter((each) => each.essential.length === 0);
  const essentialRules = new Set(essential.flatMap((each) => each.essential.map(({ rule }) => rule)));
  const otherRules = new Set(other.flatMap((each) => each.other.map(({ rule }) => rule)));

  const links = (rules: Unjudged[], most: number) =>
    rules.map(({ rule, subjects }, index) => (
      <span key={rule} title={subjects.join(", ")}>
        {index > 0 && "; "}
        <RuleLink rule={rule} inNewTab={inNewTab} />
        {subjects.length > 0 &&
          ` on ${subjects.length > most ? plural(subjects.length, "volume") : subjects.join(", ")}`}
      </span>
    ));

  const list = (shown: Reason[]) => (
    <Stack component="ul" gap={4} my={2} pl="md">
      {shown.map((each) => (
        <li key={each.reason}>
          {asSentence(each.reason)}
          {each.essential.length > 0 && <div>{links(each.essential, Number.POSITIVE_INFINITY)}</div>}
          {each.other.length > RULES_NAMED && (
            <Fold summary={plural(each.other.length, each.essential.length ? "more rule" : "rule")}>
              <Hint>{links(each.other, 0)}</Hint>
            </Fold>
          )}
          {each.other.length > 0 && each.other.length <= RULES_NAMED && (
            <Hint>
              {each.essential.length > 0 && "Also: "}
              {links(each.other, each.essential.length ? 0 : SUBJECTS_NAMED)}
            </Hint>
          )}
          <div>
            <strong>Next step:</strong> {each.nextStep}
          </div>
          {each.command && <HostCommand command={each.command} />}
        </li>
      ))}
    </Stack>
  );

  return (
    <>
      {essential.length > 0 && folded && (
        <Fold summary={`${plural(essentialRules.size, "rule")} not evaluated, so the status cannot be OK`}>
          <Hint>{list(essential)}</Hint>
        </Fold>
      )}
      {essential.length > 0 && !folded && (
        <Notice tone="unknown" title="Not evaluated, so the status cannot be OK:">
          {list(essential)}
        </Notice>
      )}
      {other.length > 0 && (
        <Fold summary={`${plural(otherRules.size, "rule")} not evaluated, with no effect on the status`} open={open}>
          <Hint>{list(other)}</Hint>
        </Fold>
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
    <EmptyState title="No rule is missing evidence">
      A rule that cannot be evaluated on a host is listed here with the reason and the next step.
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
