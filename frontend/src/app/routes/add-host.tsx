import { Group } from "@mantine/core";
import { AddHost } from "@/features/enrolment/add-host";
import { ImportHostButton } from "@/features/import/import-host-button";
import { AdminOnly } from "@/shared/ui/admin-only";
import { Hint, Page } from "@/shared/ui/page";

export default function AddHostRoute() {
  return (
    <Page title="Add host">
      <Group gap="sm">
        <Hint>To judge a VM once, with no agent on it:</Hint>
        <ImportHostButton />
      </Group>
      <AdminOnly>
        <AddHost />
      </AdminOnly>
    </Page>
  );
}
