import { Fragment } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/shared/api/types";

export function SystemLinks({ systems, search = "" }: { systems: Schemas["SystemRef"][]; search?: string }) {
  return systems.map((system, index) => (
    <Fragment key={system.id}>
      {index > 0 && ", "}
      <Link to={{ pathname: `/systems/${system.id}`, search }}>{system.sid}</Link>
    </Fragment>
  ));
}

export function ReferenceLink({ url }: { url: string }) {
  return (
    url.startsWith("https://") && (
      <a href={url} target="_blank" rel="noreferrer">
        Reference
      </a>
    )
  );
}
