/** Each entry of the menu, with its pages by path. It opens the first, and the others are listed in a second row. */
export const MENU: Record<string, Record<string, string>> = {
  Landscape: { "/": "Systems", "/history": "History", "/cost": "Cost", "/report": "Monthly report" },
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

export const isWithin = (pathname: string, path: string) => pathname === path || pathname.startsWith(`${path}/`);
