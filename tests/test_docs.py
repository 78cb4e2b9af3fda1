"""The manual's links, and the files that it and the source name, all exist."""

import re

from tests.sites import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
SOURCES = [
    *(ROOT / name for name in ("Dockerfile", "Makefile", "compose.yaml", "pyproject.toml")),
    *ROOT.glob("deploy/*"),
    *(
        path
        for folder in ("apps", "placemusic", "benchmarks", "tests")
        for suffix in ("py", "html", "toml")
        for path in (ROOT / folder).rglob(f"*.{suffix}")
    ),
]
LINK = re.compile(r'(?:\]\(|src=")(?!https?:)([^)"#]*)(?:#([^)]+))?')
PATH = re.compile(r"(?<![\w/.-])(?:docs|apps|tests|benchmarks)/[\w/-]*\w(?:\.\w+)?")


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading_and_every_page_is_linked():
    broken, linked = [], set()
    for page in PAGES:
        for name, anchor in LINK.findall(page.read_text()):
            target = (page.parent / name).resolve() if name else page
            linked.add(target)
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {name}#{anchor}")
    assert broken == []
    assert set(PAGES) - linked <= {ROOT / "README.md"}


def test_every_path_that_is_named_exists():
    named = [(file, path) for file in PAGES + SOURCES for path in PATH.findall(file.read_text())]
    assert named
    assert [(file, path) for file, path in named if not (ROOT / path).exists()] == []


def test_no_page_holds_a_merges_markers():
    assert [page for page in PAGES if re.search(r"^[<>]{7} ", page.read_text(), re.M)] == []


def test_the_architecture_page_has_every_app_and_names_real_modules():
    page = (ROOT / "docs/contributors/architecture.md").read_text()
    sections = dict(re.findall(r"^### `(.+?)/`([^#]+)", page, re.M))
    apps = {f"apps/{config.parent.name}" for config in ROOT.glob("apps/*/apps.py")}
    assert set(sections) >= apps
    modules = [
        f"{folder}/{module}"
        for folder, text in sections.items()
        for cell in re.findall(r"^\| (`.+?) \|", text, re.M)
        for module in re.findall(r"`(.+?)`", cell)
    ]
    assert [module for module in modules if not (ROOT / module).exists()] == []
