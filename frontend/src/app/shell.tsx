import { ActionIcon, Group, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { useColorScheme } from "@mantine/hooks";
import { IconMoon, IconSun } from "@tabler/icons-react";
import { Suspense, useEffect } from "react";
import { NavLink, Outlet, useLocation } from "react-router";
import { TroubleBanner } from "@/features/alerts/trouble-banner";
import { UserMenu } from "@/features/auth/user-menu";
import { useAbout } from "@/shared/api/overview";
import { Brand } from "@/shared/ui/brand";
import { Loading } from "@/shared/ui/loaded";
import { ToneBadge } from "@/shared/ui/status-badge";
import { ErrorBoundary } from "./error-boundary";
import { RefreshWarning } from "./refresh-warning";
import classes from "./shell.module.css";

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
};

export function Shell() {
  const about = useAbout().data;
  const { pathname } = useLocation();

  useEffect(() => {
    if (pathname) window.scrollTo(0, 0);
  }, [pathname]);

  return (
    <>
      <a className={classes.skip} href="#content">
        Skip to the content
      </a>
      <header className={classes.header}>
        <Brand />
        <nav className={classes.nav} aria-label="Main">
          {Object.entries(PAGES).map(([path, label]) => (
            <NavLink key={path} to={path}>
              {label}
            </NavLink>
          ))}
        </nav>
        <Group gap={6} ml="auto" h={46} wrap="nowrap">
          {about?.demo && <ToneBadge tone="info">Example data</ToneBadge>}
          <SchemeToggle />
          <UserMenu version={about?.version} />
        </Group>
      </header>
      <RefreshWarning />
      <TroubleBanner />
      <main id="content" className={classes.main} tabIndex={-1}>
        <ErrorBoundary key={pathname}>
          <Suspense fallback={<Loading />}>
            <Outlet />
          </Suspense>
        </ErrorBoundary>
      </main>
    </>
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
