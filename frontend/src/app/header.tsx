import { ActionIcon, Burger, Group, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { useColorScheme, useDisclosure } from "@mantine/hooks";
import { IconMoon, IconSun } from "@tabler/icons-react";
import { NavLink } from "react-router";
import { UserMenu } from "@/features/auth/user-menu";
import { SearchBox } from "@/features/search/search-box";
import { useAbout } from "@/shared/api/overview";
import { Brand } from "@/shared/ui/brand";
import { ToneBadge } from "@/shared/ui/status-badge";
import classes from "./header.module.css";

const PAGES = {
  "/": "Landscape",
  "/findings": "Findings",
  "/hosts": "Hosts",
  "/history": "History",
  "/benchmarks": "Benchmarks",
  "/golives": "Go-lives",
  "/alerts": "Alerts",
  "/rules": "Rules",
  "/policy": "Policy",
  "/settings": "Settings",
  "/status": "Status",
};

export function Header() {
  const about = useAbout().data;
  const [isUnfolded, { toggle, close }] = useDisclosure();
  return (
    <header className={classes.header}>
      <Brand />
      <Burger
        className={classes.burger}
        size="sm"
        opened={isUnfolded}
        onClick={toggle}
        aria-label="Menu"
        aria-expanded={isUnfolded}
      />
      <nav className={classes.nav} aria-label="Main" data-unfolded={isUnfolded}>
        {Object.entries(PAGES).map(([path, label]) => (
          <NavLink key={path} to={path} onClick={close}>
            {label}
          </NavLink>
        ))}
      </nav>
      <SearchBox />
      {about?.demo && (
        <div className={classes.demo}>
          <ToneBadge tone="info">Example data</ToneBadge>
        </div>
      )}
      <Group className={classes.account} gap={6} h={46} wrap="nowrap">
        <SchemeToggle />
        <UserMenu version={about?.version} />
      </Group>
    </header>
  );
}

function SchemeToggle() {
  const { setColorScheme } = useMantineColorScheme();
  const system = useColorScheme();
  const other = useComputedColorScheme() === "dark" ? "light" : "dark";
  return (
    <ActionIcon
      variant="subtle"
      color="gray"
      aria-label={`Switch to the ${other} theme`}
      // Switching back to the system's theme follows the system again.
      onClick={() => setColorScheme(other === system ? "auto" : other)}
    >
      {other === "dark" ? <IconMoon size={18} /> : <IconSun size={18} />}
    </ActionIcon>
  );
}
