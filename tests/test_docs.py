"""The docs against the code."""

import pkgutil
import re

import pytest

from benchmarks.tables import ROOT, publish, table

PAGES = sorted([ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")])


def test_every_function_in_the_map_of_equations_exists():
    text = (ROOT / "docs" / "method.md").read_text(encoding="utf-8")
    section = text.partition("## From equations to functions")[2].partition("\n## ")[0]
    names = re.findall(r"`(\w+(?:\.\w+)+)`", section)
    assert len(names) > 30
    for name in names:
        assert pkgutil.resolve_name(
            name if name.startswith("training.") else f"foveate.pipeline.{name}"
        )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_its_heading(page):
    for name, heading in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        target = page.parent / name if name else page
        assert target.exists(), name
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


@pytest.mark.parametrize("old", ["", "| old |\n"])
def test_a_table_replaces_only_its_own_place(tmp_path, old):
    page, other = tmp_path / "page.md", "<!-- other -->\n| kept |\n<!-- end -->\n"
    page.write_text(f"<!-- own -->\n{old}<!-- end -->\n{other}")
    publish(str(page), "own", table(["a"], [[1]]), write=True)
    assert page.read_text() == f"<!-- own -->\n| a |\n| --- |\n| 1 |\n<!-- end -->\n{other}"
