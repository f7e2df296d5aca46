import { Suspense, useLayoutEffect, useRef } from "react";
import { Link, Outlet, useLocation } from "react-router";
import { TroubleBanner } from "@/features/alerts/trouble-banner";
import { RejudgingBanner } from "@/features/policy/rejudging-banner";
import { DelayBanner } from "@/features/status/delay-banner";
import { Loading } from "@/shared/ui/loaded";
import { ErrorBoundary } from "./error-boundary";
import { Header, SectionMenu } from "./header";
import { Printing } from "./printing";
import { RefreshWarning } from "./refresh-warning";
import classes from "./shell.module.css";

export function Shell() {
  const { pathname } = useLocation();
  const main = useRef<HTMLElement>(null);
  const shown = useRef(pathname);

  // A new page starts at its top, for the keyboard too. This comes before the page scrolls to its selection.
  useLayoutEffect(() => {
    if (shown.current === pathname) return;
    shown.current = pathname;
    window.scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [pathname]);

  return (
    <div className={classes.shell}>
      <a className={classes.skip} href="#content" data-screen-only>
        Skip to the content
      </a>
      <Header />
      <SectionMenu />
      <Printing />
      <RefreshWarning />
      <DelayBanner />
      <TroubleBanner />
      <RejudgingBanner />
      <main ref={main} id="content" className={classes.main} tabIndex={-1}>
        <ErrorBoundary key={pathname}>
          <Suspense fallback={<Loading />}>
            <Outlet />
          </Suspense>
        </ErrorBoundary>
      </main>
      <footer className={classes.footer} data-screen-only>
        <Link to="/start">First steps</Link>
      </footer>
    </div>
  );
}
