import type { ReactNode } from "react";
import classes from "./policy.module.css";

type Props = {
  name: string;
  heading?: ReactNode;
  /** Whether the chosen scope sets any of it. */
  isOwn: boolean;
  wide?: boolean;
  children: ReactNode;
};

export function FormRow({ name, heading, isOwn, wide, children }: Props) {
  return (
    <fieldset className={classes.row} aria-label={name} data-own={isOwn}>
      <div>{heading ?? name}</div>
      <div className={classes.fields} data-wide={wide}>
        {children}
      </div>
    </fieldset>
  );
}
