"""What axe finds wrong with a page."""

from axe_playwright_python.sync_playwright import Axe

SERIOUS = """async () => {
    // Anywhere else, the player floats over whichever button the fonts happen to put beneath it.
    scrollTo({top: document.documentElement.scrollHeight, behavior: "instant"});
    const rules = {"target-size": {enabled: true}};
    const { violations } = await axe.run({resultTypes: ["violations"], preload: false, rules});
    return violations
        .filter(({ impact }) => ["serious", "critical"].includes(impact))
        .flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`));
}"""


def serious_findings(page, schemes=("light", "dark")):
    page.evaluate(Axe().axe_script)  # Through the debugger, which no content policy binds.
    findings = []
    for scheme in schemes:
        page.emulate_media(color_scheme=scheme)
        findings += [f"in {scheme}, {found}" for found in page.evaluate(SERIOUS)]
    return findings
