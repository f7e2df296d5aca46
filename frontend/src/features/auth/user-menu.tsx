import { Button, Menu, Text } from "@mantine/core";
import { IconUserCircle } from "@tabler/icons-react";
import { Link } from "react-router";
import { useLandscapesAs, useMe } from "@/shared/api/session";
import { USER_ROLES } from "@/shared/lib/labels";
import { ErrorNotice } from "@/shared/ui/notice";
import { useSignOut } from "./api";

export function UserMenu({ version }: { version?: string }) {
  const me = useMe().data;
  const signOut = useSignOut();
  const where = useLandscapesAs(me?.role ?? "viewer");
  if (!me) return null;
  return (
    <Menu position="bottom-end" width={230}>
      <Menu.Target>
        <Button
          variant="subtle"
          color="gray"
          c="inherit"
          size="compact-sm"
          px={4}
          aria-label={`Account: ${me.username}`}
        >
          <IconUserCircle size={19} />
          <Text span visibleFrom="xs" ml={6} maw={180} truncate>
            {me.display_name || me.username}
          </Text>
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>
          {me.username} · {USER_ROLES[me.role]}
          {where && ` in ${where.join(", ")}`}
        </Menu.Label>
        <Menu.Item component={Link} to="/password">
          Your account
        </Menu.Item>
        <Menu.Item closeMenuOnClick={false} onClick={() => signOut.mutate()}>
          Sign out
        </Menu.Item>
        <ErrorNotice error={signOut.error} />
        <Menu.Divider />
        <Menu.Label>Diskscape {version}</Menu.Label>
      </Menu.Dropdown>
    </Menu>
  );
}
