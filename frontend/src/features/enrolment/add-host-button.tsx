import { Button } from "@mantine/core";
import { Link } from "react-router";
import { useHasRole } from "@/shared/api/session";

export function AddHostButton() {
  if (!useHasRole("admin")) return null;
  return (
    <Button component={Link} to="/hosts/add">
      Add host
    </Button>
  );
}
