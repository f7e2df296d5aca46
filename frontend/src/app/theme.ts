import { type CSSVariablesResolver, createTheme } from "@mantine/core";

export const theme = createTheme({
  primaryShade: { light: 9, dark: 8 },
  defaultRadius: "sm",
  respectReducedMotion: true,
  fontFamily: '-apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, "Liberation Sans", system-ui, sans-serif',
  fontSizes: { md: "0.875rem" },
  headings: {
    fontWeight: "650",
    sizes: { h1: { fontSize: "1.4rem" }, h2: { fontSize: "1.05rem" }, h3: { fontSize: "0.9rem" } },
  },
  components: {
    Modal: {
      defaultProps: { closeButtonProps: { "aria-label": "Close" } },
      styles: { title: { fontWeight: 650, fontSize: "1rem", overflowWrap: "anywhere" } },
    },
  },
});

// Mantine's own greys, placeholders and links fall short of a contrast of 4.5.
export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--mantine-color-placeholder": "#6a737d",
    "--mantine-color-dimmed": "#59636e",
    "--mantine-color-text": "#1f2328",
    "--mantine-color-error": "#b42318",
  },
  dark: {
    "--mantine-color-placeholder": "#9aa3ae",
    "--mantine-color-dimmed": "#a3acb7",
    "--mantine-color-text": "#e2e6ea",
    "--mantine-color-body": "#1e2227",
    "--mantine-color-anchor": "#74b7f7",
    "--mantine-color-error": "#ff9a91",
  },
});
