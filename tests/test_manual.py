"""The manual's links lead somewhere, and its bold labels are on the screen."""

import re
from pathlib import Path

import pytest
from labels import labels

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
GUIDES = sorted(DOCS.glob("guides/*.md"))
# Labels that aren't drawn in an empty scene, and a tab of Blender's.
OTHER_LABELS = {"Bake Again", "Physics"}


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def links(page):
    """Each link within the project: the file, and the anchor if there is one."""
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page.resolve(), anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_resolves(page):
    broken = [
        (path.name, anchor)
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    listed = {path for path, _ in links(PAGES[0])}
    assert [page.name for page in PAGES[1:] if page.resolve() not in listed] == []
    shown = {path for page in PAGES for path, _ in links(page)}
    assert [each.name for each in DOCS.glob("images/*") if each.resolve() not in shown] == []


def test_the_readmes_animation_is_small():
    assert (DOCS / "images" / "loop.gif").stat().st_size < 1_500_000


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.name)
def test_every_bold_label_in_a_guide_is_real(page):
    bold = re.findall(r"\*\*(.+?)\*\*", " ".join(prose(page).split()))
    named = {label for path in bold for label in path.split(" > ")}
    assert named and named - OTHER_LABELS - set(labels().every) == set()
