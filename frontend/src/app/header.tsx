import { ActionIcon, Burger, Group, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { useColorScheme, useDisclosure } from "@mantine/hooks";
import { IconMoon, IconSun } from "@tabler/icons-react";
import { Link, NavLink, useLocation } from "react-router";
import { UserMenu } from "@/features/auth/user-menu";
import { SearchBox } from "@/features/search/search-box";
import { useAbout } from "@/shared/api/overview";
import { Brand } from "@/shared/ui/brand";
import { ToneBadge } from "@/shared/ui/status-badge";
import classes from "./header.module.css";
import { isWithin, MENU } from "./menu";

export function Header() {
  const about = useAbout().data;
  const [isUnfolded, { toggle, close }] = useDisclosure();
  const { pathname } = useLocation();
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
        {Object.entries(MENU).map(([label, pages]) => {
          const paths = Object.keys(pages);
          const isCurrent = paths.some((path) => isWithin(pathname, path));
          return (
            <Link key={label} to={paths[0] ?? "/"} onClick={close} aria-current={isCurrent ? "page" : undefined}>
              {label}
            </Link>
          );
        })}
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

/** The other pages of the menu's current entry. */
export function SectionMenu() {
  const { pathname } = useLocation();
  const [label, pages = {}] = Object.entries(MENU).find(([, each]) => pathname in each) ?? [];
  if (Object.keys(pages).length < 2) return null;
  return (
    <nav className={classes.section} aria-label={`Pages under ${label}`} data-screen-only>
      {Object.entries(pages).map(([path, name]) => (
        <NavLink key={path} to={path} end>
          {name}
        </NavLink>
      ))}
    </nav>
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
