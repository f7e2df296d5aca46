import { Anchor } from "@mantine/core";
import type { ReactNode } from "react";

/** An action within a sentence. */
export function TextButton({ onClick, children }: { onClick: () => void; children: ReactNode }) {
  return (
    <Anchor component="button" type="button" inherit underline="always" onClick={onClick}>
      {children}
    </Anchor>
  );
}
