export const AXIS = { stroke: "var(--edge)", tick: { fill: "var(--mantine-color-dimmed)" } };

export const GRID = { stroke: "var(--line)", strokeOpacity: 0.6, vertical: false };

export const LABEL = { fill: "var(--mantine-color-text)" };

export const TOOLTIP = {
  isAnimationActive: false,
  wrapperStyle: { zIndex: 1 },
  itemStyle: { color: "inherit", padding: 0 },
  contentStyle: { background: "var(--mantine-color-body)", borderColor: "var(--line)", fontSize: 12 },
};
