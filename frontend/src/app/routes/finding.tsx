import { Box, Paper } from "@mantine/core";
import { Link } from "react-router";
import { OwnActions } from "@/features/findings/actions";
import { FindingDetails } from "@/features/findings/finding-details";
import { FindingPlace } from "@/features/findings/finding-place";
import { type FindingHistory, useFindingHistory } from "@/features/history/api";
import { EventsAndComments, OtherOccurrences } from "@/features/history/finding-history";
import { EventBadge } from "@/features/history/lines";
import { WhoChangedIt } from "@/features/history/writers";
import { WaiverHistory } from "@/features/waivers/waiver-history";
import type { Finding } from "@/shared/api/types";
import { SEVERITIES } from "@/shared/lib/labels";
import { levelOf } from "@/shared/lib/waived";
import { Facts } from "@/shared/ui/facts";
import { Loaded } from "@/shared/ui/loaded";
import { Notice } from "@/shared/ui/notice";
import { Page } from "@/shared/ui/page";
import { RuleLink } from "@/shared/ui/rule-link";
import { ToneBadge } from "@/shared/ui/status-badge";

export default function FindingRoute({ id }: { id: number }) {
  return <Loaded query={useFindingHistory(id)}>{(history) => <FindingPage history={history} />}</Loaded>;
}

function FindingPage({ history }: { history: FindingHistory }) {
  const { finding } = history;
  const closing = history.closed_at && history.events.at(-1);
  const successor = history.other_lives.find((other) => !other.closed_at);
  return (
    <Page
      title={finding.title}
      landscape={finding.landscape}
      beside={
        closing ? (
          <EventBadge event={closing} />
        ) : (
          <ToneBadge tone={levelOf(finding)}>{finding.waived ? "Open, waived" : "Open"}</ToneBadge>
        )
      }
    >
      {successor && (
        <Notice tone={successor.severity} title="This problem has come back.">
          <Link to={`/findings/${successor.id}`}>See the open finding</Link>
        </Notice>
      )}
      {closing ? <ClosedFinding finding={finding} /> : <OpenFinding finding={finding} />}
      <WaiverHistory finding_id={finding.id} />
      <WhoChangedIt changes={history.azure_changes} />
      <EventsAndComments history={history} />
      <OtherOccurrences history={history} />
    </Page>
  );
}

export function OpenFinding({ finding }: { finding: Finding }) {
  return (
    <FindingDetails
      finding={finding}
      place={<FindingPlace finding={finding} />}
      actions={<OwnActions id={finding.id} />}
    />
  );
}

/** Without the fix: its commands name LUNs that may hold something else by now. */
function ClosedFinding({ finding }: { finding: Finding }) {
  return (
    <Paper withBorder p="sm">
      <Facts
        items={{
          "Finding then": `${finding.summary} (${SEVERITIES[finding.severity].toLowerCase()})`,
          Where: <FindingPlace finding={finding} />,
          Expected: finding.expected,
          "Observed then": finding.observed,
          "Why it matters": finding.why,
          Owner: finding.owner?.name,
          Rule: <RuleLink rule={finding.rule} />,
        }}
      />
      <Box mt="xs">
        <OwnActions id={finding.id} isClosed />
      </Box>
    </Paper>
  );
}
