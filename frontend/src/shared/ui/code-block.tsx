import classes from "./ui.module.css";

export function CodeBlock({ children, wrap = true }: { children: string; wrap?: boolean }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be within reach of the keyboard
    <pre className={classes.code} data-wrap={wrap} tabIndex={0}>
      {children}
    </pre>
  );
}
