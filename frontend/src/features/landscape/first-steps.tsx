import { List, Paper, Stack, Title } from "@mantine/core";
import { Link } from "react-router";
import { useAbout } from "@/shared/api/overview";
import { useHasRole } from "@/shared/api/session";
import { Hint } from "@/shared/ui/page";

export function FirstSteps() {
  const isAdmin = useHasRole("admin");
  const isOperator = useHasRole("operator");
  const hasAzure = useAbout().data?.azure_configured;
  return (
    <Paper withBorder p="lg" maw={760}>
      <Stack gap="sm">
        <Title order={2}>No host has reported yet</Title>
        <List type="ordered" spacing="sm">
          <List.Item>
            {isAdmin ? <Link to="/hosts/add">Add your first host</Link> : "Ask an administrator to add a host"}
            <Hint>Paste two lines on a database VM. Its SIDs appear here with its first report.</Hint>
            {isOperator && (
              <Hint>
                Or, with no agent, <Link to="/hosts/import">import a host</Link> from the output of a few commands.
              </Hint>
            )}
          </List.Item>
          <List.Item>
            <Link to="/settings">{hasAzure ? "See that Azure is being read" : "Connect Azure"}</Link>
            <Hint>Read-only access confirms each cache setting. Until then, the VMs' own metadata stands in.</Hint>
          </List.Item>
          {isAdmin && (
            <List.Item>
              <Link to="/settings?tab=users">Add your team</Link>
              <Hint>Viewers read; operators also correct SIDs and roles.</Hint>
            </List.Item>
          )}
        </List>
        <Hint>
          To look around first, <code>make demo</code> serves an example landscape.
        </Hint>
      </Stack>
    </Paper>
  );
}
