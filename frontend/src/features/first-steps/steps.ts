import type { Schemas, UserRole } from "@/shared/api/types";

export type Step = {
  title: string;
  about: string;
  /** What the server looks for. */
  doneWhen: string;
  link: { to: string; label: string };
  needs: UserRole;
};

export const STEPS: Record<keyof Schemas["FirstStepsOut"], Step> = {
  azure: {
    title: "Connect Azure",
    about: "Give Diskscape read access to your subscriptions. Nothing is installed on any VM.",
    doneWhen: "a subscription has been read",
    link: { to: "/settings", label: "Connect Azure" },
    needs: "admin",
  },
  estate: {
    title: "See your SAP systems",
    about:
      "Diskscape finds SAP VMs by their tags and names, and shows the problems that are visible in Azure. Adopt the VMs that it has missed.",
    doneWhen: "a VM in Azure has been checked",
    link: { to: "/coverage", label: "Open Coverage" },
    needs: "viewer",
  },
  enrolled: {
    title: "Add agents where they matter",
    about:
      "An agent confirms or clears suspected findings, and reports every 15 minutes. The Coverage page says which VMs need one first.",
    doneWhen: "an agent's first report has been checked",
    link: { to: "/hosts/add", label: "Add an agent" },
    needs: "admin",
  },
  imported: {
    title: "Import a host",
    about: "If you cannot install an agent yet, run a few commands on the VM and paste their output.",
    doneWhen: "a host has been imported",
    link: { to: "/hosts/import", label: "Import a host" },
    needs: "operator",
  },
  mail: {
    title: "Get a mail",
    about: "Set a mail server and the recipients, then send a test mail.",
    doneWhen: "the mail server has accepted a mail",
    link: { to: "/alerts", label: "Set up alerts" },
    needs: "admin",
  },
  benchmark: {
    title: "Explain a benchmark",
    about: "Add the output of fio or dd to one of a host's volumes, and see which Azure limit it reached.",
    doneWhen: "a run is stored",
    link: { to: "/benchmarks", label: "Add a run" },
    needs: "operator",
  },
  golive: {
    title: "Sign a go-live",
    about: "One person submits a system's checklist and another signs it, so add an approver under Settings first.",
    doneWhen: "a checklist is signed",
    link: { to: "/golives", label: "Open the go-lives" },
    needs: "operator",
  },
};
