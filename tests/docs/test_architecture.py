"""What the architecture page names is where it says."""

import re

from tests.support.paths import ROOT

PAGE = (ROOT / "docs" / "architecture.md").read_text()


def file_of(path):
    found = [each for each in (ROOT / "planner" / path, ROOT / path) if each.exists()]
    return (found or list((ROOT / "planner").rglob(path)) or list(ROOT.glob(f"tests/{path}")))[0]


def test_each_file_exists():
    paths = re.findall(r"`([\w/]+\.py)`", PAGE)
    assert len(paths) > 30 and all(map(file_of, paths))


def test_each_name_is_defined_in_the_file_beside_it():
    pairs = re.findall(r"`([\w.]+)`,?\s+(?:in|of)\s+`([\w/]+\.py)`", PAGE)
    assert len(pairs) > 15
    for name, path in pairs:
        pattern = rf"(?m)^\s*(?:(?:def|class) {name.split('.')[-1]}\b|{name} = )"
        assert re.search(pattern, file_of(path).read_text()), (name, path)


def test_the_table_has_every_package():
    packages = {each.parent.name for each in (ROOT / "planner").glob("*/__init__.py")}
    rows = re.findall(r"(?m)^\| (`.*?) \|", PAGE.partition("## One run")[0])
    assert set(re.findall(r"`(\w+)`", " ".join(rows))) == packages
