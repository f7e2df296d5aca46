import { Group } from "@mantine/core";
import { AddHost } from "@/features/enrolment/add-host";
import { ImportHostButton } from "@/features/import/import-host-button";
import { AdminOnly } from "@/shared/ui/admin-only";
import { Hint, Page } from "@/shared/ui/page";

export default function AddHostRoute() {
  return (
    <Page title="Add host">
      <Group gap="sm">
        <Hint>To check a VM once, without an agent:</Hint>
        <ImportHostButton />
      </Group>
      <AdminOnly>
        <AddHost />
      </AdminOnly>
    </Page>
  );
}
