"""Public pages work in Safari 15.4, which every iPhone since the 6s can run.

A browser drops what it does not know, and says nothing. What only refines a page, such as
`text-wrap`, may be newer.
"""

import re

import pytest

from tests.sites import ROOT

ADMIN_ONLY = re.compile(r"/static/(curation|guides|imports|jobs|knowledge)/|(admin|report)\.css$")
GUARDED = re.compile(r"@supports [^{]*\{(?:[^{}]*\{[^{}]*\})*\s*\}")
COMMENT = re.compile(r"/\*.*?\*/|(?<!\S)// [^\n]*", re.DOTALL)

# By the first Safari that has it.
NEWER = {
    ".css": {
        "16": r"@container|\dcq[whib]|subgrid|overflow(-[xy])?: clip",
        "16.2": r"color-mix\(",
        "16.4": r"@media[^{]*[<>]|@property|\dr?lh\b",
        "16.5": r"&|:user-(in)?valid|\{[^{}]*;[^{}]*\{",  # The last is a nested rule.
        "17.4": r"@scope",
        "17.5": r"light-dark\(|@starting-style",
        "18": r"\(from |(?<!-webkit-)backdrop-filter",
        "none": r"(?<!-webkit-user-select: none;)(?<!-webkit-user-select: all;) user-select",
    },
    ".js": {
        "16": r"\.(toSorted|toReversed|toSpliced|requestSubmit)\(|AbortSignal\.timeout",
        "16.4": r"\(\?<[=!]|static \{|Array\.fromAsync|import\.meta\.resolve",
        "17": r"URL\.canParse|Popover\(|\.(union|intersection|difference|isSubsetOf)\(",
        "17.4": r"\.groupBy\(|withResolvers|AbortSignal\.any|checkVisibility",
        "18": r"URL\.parse\(|startViewTransition|requestIdleCallback",
        "18.4": r"\.(keys|values|entries)\(\)\.(map|filter|find|some|every|toArray)\(",
    },
}


def too_new(source, suffix):
    source = GUARDED.sub("", COMMENT.sub("", source))
    return [
        (found[0], safari)
        for safari, pattern in NEWER[suffix].items()
        for found in re.finditer(pattern, source)
    ]


@pytest.mark.parametrize("suffix", NEWER)
def test_public_styles_and_scripts_need_nothing_newer(suffix):
    paths = [*ROOT.glob(f"apps/*/static/*/*{suffix}"), *ROOT.glob(f"placemusic/static/*/*{suffix}")]
    public = [path for path in paths if not ADMIN_ONLY.search(path.as_posix())]
    assert {"player", "game"} & {path.stem for path in public}
    faults = {path.name: found for path in public if (found := too_new(path.read_text(), suffix))}
    assert faults == {}


def test_a_newer_style_may_stand_only_behind_a_check():
    rule = "a { color: light-dark(red, blue); }"
    assert too_new(rule, ".css") == [("light-dark(", "17.5")]
    assert too_new(f"@supports (color: light-dark(red, red)) {{ {rule} }}", ".css") == []
