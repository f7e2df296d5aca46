// In this order, since each claims to be those after it.
const BROWSERS = { "Edg/": "Edge", "Firefox/": "Firefox", "Chrome/": "Chrome", "Safari/": "Safari" };
const SYSTEMS = { Windows: "Windows", Android: "Android", "like Mac": "iOS", Mac: "macOS", Linux: "Linux" };

export function browserName(userAgent: string) {
  const [browser, system] = [BROWSERS, SYSTEMS].map(
    (names) => Object.entries(names).find(([sign]) => userAgent.includes(sign))?.[1],
  );
  if (!browser) return userAgent.slice(0, 40) || "Unknown";
  return system ? `${browser} on ${system}` : browser;
}
