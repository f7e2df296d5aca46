import { Link } from "react-router";
import { EmptyState } from "@/shared/ui/empty-state";
import { Page } from "@/shared/ui/page";

export function NotFoundRoute() {
  return (
    <Page title="Page not found">
      <EmptyState title="There is no page at this address">
        <Link to="/">Go to the landscape</Link>
      </EmptyState>
    </Page>
  );
}
