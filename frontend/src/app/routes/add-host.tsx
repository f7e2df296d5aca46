import { AddHost } from "@/features/enrolment/add-host";
import { AdminOnly } from "@/shared/ui/admin-only";
import { Page } from "@/shared/ui/page";

export default function AddHostRoute() {
  return (
    <Page title="Add host">
      <AdminOnly>
        <AddHost />
      </AdminOnly>
    </Page>
  );
}
