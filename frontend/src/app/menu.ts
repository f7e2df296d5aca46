/** Each entry of the menu, with its pages by path. It opens the first, and the others are listed in a second row. */
export const MENU: Record<string, Record<string, string>> = {
  Landscape: {
    "/": "Systems",
    "/history": "History",
    "/compare": "Compare",
    "/cost": "Cost",
    "/report": "Monthly report",
  },
  Findings: { "/findings": "Findings" },
  Hosts: { "/hosts": "All hosts", "/coverage": "Coverage", "/terraform": "Check a Terraform plan" },
  Benchmarks: { "/benchmarks": "Benchmarks" },
  "Go-lives": { "/golives": "Checklists", "/readiness": "Readiness" },
  Settings: {
    "/settings": "Azure and access",
    "/alerts": "Alerts",
    "/policy": "Policy",
    "/rules": "Rules",
    "/status": "Status",
  },
};

/** The page of a system belongs to the list of systems, which is at the root. */
export const isWithin = (pathname: string, path: string) =>
  pathname === path || pathname.startsWith(path === "/" ? "/systems/" : `${path}/`);
