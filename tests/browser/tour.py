"""Visits every page and tab, and says what is wrong with each for a screen reader, for the eye and on a phone."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.browser.support import PHONE, SMALL_LAPTOP, call

FRONTEND = Path(__file__).parents[2] / "frontend"
# axe is slow, so all its rules run once, and again only those that a theme or a width bears on.
_LOOKS = (
    ("dark", PHONE, {"runOnly": ["scrollable-region-focusable", "button-name", "link-name", "aria-hidden-focus"]}),
    ("dark", SMALL_LAPTOP, {"runOnly": ["link-in-text-block"]}),
    ("light", SMALL_LAPTOP, {"rules": {"color-contrast": {"enabled": False}}}),
)
_VIOLATIONS = """async (options, within = document) =>
    (await axe.run(within, {...options, resultTypes: ["violations"], iframes: false}))
    .violations.filter(({impact}) => impact === "serious" || impact === "critical")
    .flatMap(({id, nodes}) => nodes.slice(0, 3).map(({html, failureSummary: why}) => `${id}: ${html} ${why}`))
"""
# Contrast is the slowest rule by far, so it is asked of one text for each colour, font and stack of backgrounds.
_PALE_TEXTS = f"""() => {{
    const layer = ({{backgroundColor, opacity}}) => [backgroundColor, opacity];
    const ground = (it) => (it ? [ground(it.parentElement), layer(getComputedStyle(it))] : "");
    const hasText = (it) => it.value || [...it.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
    const texts = [...document.body.querySelectorAll("*")].filter((it) => hasText(it) && it.checkVisibility());
    const look = (it) => String([it.className, getComputedStyle(it).color, getComputedStyle(it).font, ground(it)]);
    const include = [...new Map(texts.reverse().map((it) => [look(it), it])).values()];
    return ({_VIOLATIONS})({{runOnly: ["color-contrast"]}}, {{include}});
}}"""
# Counts the requests under way, since a page draws more as each is answered.
_COUNT_REQUESTS = """{
    const send = window.fetch;
    window.unanswered = 0;
    window.fetch = (...given) => (window.unanswered++, send(...given).then(
        async (answer) => (await answer.clone().arrayBuffer(), answer)).finally(() => window.unanswered--));
}"""
_AT_REST = """async () => {
    const isBusy = () => window.unanswered > 0 || !document.querySelector("h1")
        || document.querySelector(".mantine-Loader-root")
        || [...document.querySelectorAll("[rel=modulepreload]")].some((to) => !performance.getEntriesByName(to.href)[0])
        || document.getAnimations().some((each) => each.playState === "running");
    for (let calm = 0; calm < 4; calm = isBusy() ? 0 : calm + 1) await new Promise((go) => setTimeout(go, 40));
}"""


def routes():
    """From the dashboard's own table, so that a new page cannot be forgotten."""
    paths = re.findall(r'<Route path="([^"]+)"', (FRONTEND / "src/app/app-routes.tsx").read_text())
    return ["/", *(f"/{path}" for path in paths)]


def example_of(page, route):
    """An address of the route in the example landscape, with as much on it as can be."""

    def first(path):
        return call(page, "GET", path)["items"][0]

    if route == "/compare":
        return f"/compare?system={first('/systems?sid=EP1')['id']}&other={first('/systems?sid=EQ1')['id']}"
    if route in ("/benchmarks/volume", "/benchmarks/planner"):
        run = first("/benchmarks")
        return f"{route}?{urlencode({'host': run['host_id'], 'mount': run['mount']})}"
    if ":id" not in route:
        return route
    kind = route.partition("/:id")[0].rpartition("/")[2]
    query = {"systems": "sid=EP1", "hosts": "q=ep1db01", "findings": "sid=EP1&rule=cache-setting"}.get(kind, "")
    return route.replace(":id", str(first(f"/{kind}?{query}")["id"]))


def visit(page, url):
    page.set_viewport_size(SMALL_LAPTOP)
    page.emulate_media(reduced_motion="reduce")
    page.add_init_script(f"if (window.unanswered === undefined) {_COUNT_REQUESTS}")
    page.goto(url)
    rest(page)


def rest(page):
    page.evaluate(_AT_REST)


def views(page):
    """Shows each tab of the page in turn, or else just the page, and names it."""
    tabs = page.get_by_role("tab")
    yield page.url
    for place in range(1, tabs.count()):
        tabs.nth(place).click()
        expect(tabs.nth(place)).to_have_attribute("aria-selected", "true")
        rest(page)
        yield page.url


@cache
def _axe():
    return (FRONTEND / "node_modules/axe-core/axe.min.js").read_text()


def flaws(page, briefly=False):
    """Of what is on the screen now: dark on a phone, then dark (unless `briefly`) and light on a laptop."""
    if not page.evaluate("'axe' in window"):
        # The content security policy refuses a script element.
        page.evaluate(_axe())
    found = []
    for scheme, screen, options in _LOOKS[:: 2 if briefly else 1]:
        page.set_viewport_size(screen)
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("html")).to_have_attribute("data-mantine-color-scheme", scheme)
        rest(page)
        here = page.evaluate(_VIOLATIONS, options)
        if briefly or screen is SMALL_LAPTOP:
            here += page.evaluate(_PALE_TEXTS)
        if (width := page.evaluate("document.documentElement.scrollWidth")) > screen["width"]:
            here.append(f"the page scrolls sideways, to {width}")
        found += [f"{page.url}, {scheme}, {screen['width']} wide: {flaw}" for flaw in here]
    return found
