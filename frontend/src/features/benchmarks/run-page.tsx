import { Button, Group } from "@mantine/core";
import { Link, useNavigate } from "react-router";
import { useHasRole } from "@/shared/api/session";
import { CodeBlock } from "@/shared/ui/code-block";
import { DialogButton, DialogForm } from "@/shared/ui/dialog";
import { Fold } from "@/shared/ui/fold";
import { Notice } from "@/shared/ui/notice";
import { Hint, Page } from "@/shared/ui/page";
import { type RunDetail, removeRun } from "./api";
import { RunBadges } from "./badges";
import classes from "./benchmarks.module.css";
import { Explanation } from "./explanation";
import { LayoutFacts, RunDisks, RunFacts } from "./run-facts";
import { plannerPath, volumePath } from "./wording";

export function RunPage({ detail }: { detail: RunDetail }) {
  const button = { component: Link, variant: "default", size: "compact-sm" } as const;
  return (
    <Page
      title={detail.workload}
      beside={<RunBadges run={detail} />}
      actions={
        <Group gap="xs">
          <Button {...button} to={plannerPath(detail)}>
            Plan a change
          </Button>
          <Button {...button} to={`/benchmarks/${detail.id}/evidence`}>
            Evidence page
          </Button>
          <RemoveButton detail={detail} />
        </Group>
      }
    >
      <Hint>
        <Link to={`/hosts/${detail.host_id}`}>{detail.host}</Link> · <Link to={volumePath(detail)}>{detail.mount}</Link>{" "}
        · {detail.layout}
      </Hint>
      <OutdatedNotice detail={detail} />
      <Explanation run={detail.run} explanation={detail.explanation} />
      <div className={classes.columns}>
        <section className={classes.card} aria-label="The run">
          <h3>The run</h3>
          <RunFacts detail={detail} />
        </section>
        <section className={classes.card} aria-label="The layout at that time">
          <h3>The layout at that time</h3>
          <LayoutFacts detail={detail} />
        </section>
      </div>
      <RunDisks detail={detail} />
      {detail.job && (
        <Fold summary="Job">
          <CodeBlock>{detail.job}</CodeBlock>
        </Fold>
      )}
      <Fold summary="Raw output" open={detail.verdict === "failed"}>
        <CodeBlock wrap={false}>{detail.output || "There was no output."}</CodeBlock>
      </Fold>
    </Page>
  );
}

export function OutdatedNotice({ detail }: { detail: RunDetail }) {
  if (!detail.outdated) return null;
  return (
    <Notice tone="stale" title="This run is outdated.">
      Since then, {detail.outdated}. The explanation uses the layout below, and no rule uses this run.
    </Notice>
  );
}

function RemoveButton({ detail }: { detail: RunDetail }) {
  const navigate = useNavigate();
  if (!useHasRole("operator")) return null;
  const remove = () => removeRun(detail.id).then(() => navigate(volumePath(detail), { replace: true }));
  return (
    <DialogButton
      label="Remove"
      title="Remove this run?"
      form={(close) => (
        <DialogForm submit="Remove run" danger run={remove} close={close}>
          <div>
            Use this if a run was added to the wrong volume. Its output is deleted, and the audit log records that. A
            run that is part of a sign-off cannot be removed.
          </div>
        </DialogForm>
      )}
    />
  );
}
