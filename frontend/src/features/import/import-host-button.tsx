import { Button } from "@mantine/core";
import { Link } from "react-router";
import { useHasRole } from "@/shared/api/session";

export function ImportHostButton() {
  if (!useHasRole("operator")) return null;
  return (
    <Button component={Link} to="/hosts/import" variant="default">
      Import a host
    </Button>
  );
}
