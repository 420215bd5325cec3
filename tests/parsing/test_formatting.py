"""Formatting changes only white space, and a second time nothing."""

import random
import re

from planner.model.source import Source
from planner.parsing.formatting import formatted
from planner.parsing.lists import read_lists
from planner.parsing.reader import read_problem
from planner.parsing.text import read_source
from planner.support.budget import Budget
from tests.support.commands import BLOCKS, run
from tests.support.paths import DATA, ROOT, needs_data, seeds, table


def assert_kept(text):
    once = formatted(Source("f", text))
    words = [[node.text.rstrip() for node in read_lists(each).walk()] for each in (text, once)]
    assert words[0] == words[1] and formatted(Source("f", once)) == once
    return once


def test_comments_and_line_ends_anywhere():
    texts = [
        path.read_text()
        for folder in ("domains", "problems")
        for path in sorted((ROOT / folder).glob("*.?ddl"))
    ]
    for seed in seeds(150):
        rng = random.Random(seed)
        gaps = ["\n", "\n\n\n", " ; a (note\n", "\n;; é\n", "\n\n// so )\n\n", *[""] * 40]
        text = re.sub(";.*", "", rng.choice(texts))
        assert_kept(re.sub(r"(?<=[ ()])", lambda _: rng.choice(gaps), text))  # noqa: B023


@needs_data
def test_competition_files_keep_their_model():
    for row in table("suites/small.tsv")[::3]:
        paths = DATA / row["domain"], DATA / row["problem"]
        texts = [assert_kept(read_source(path, "").text) for path in paths]
        assert read_problem(*texts, Budget())[0] == read_problem(*paths, Budget())[0]


def test_the_command_keeps_bytes_that_it_does_not_understand(tmp_path):
    (path := tmp_path / "d.pddl").write_bytes(
        b"\xef\xbb\xbf; caf\xe9\r\n(define(DOMAIN d)(:predicates(p)))"
    )
    assert run("format", path, "--check").exit_code == 1
    assert run("format", path).exit_code == 0 == run("format", path, "--check").exit_code
    assert (
        path.read_bytes()
        == b"\xef\xbb\xbf; caf\xe9\r\n(define (DOMAIN d)\r\n  (:predicates (p)))\r\n"
    )
    assert run("format", "-", stdin=BLOCKS.read_text()).stdout == assert_kept(BLOCKS.read_text())
    for broken in (
        "(define (domain d)",
        "(define (domain d)))",
        "(define " + "(" * 5000,
        "(pick-up a)",
    ):
        path.write_text(broken)
        assert run("format", path).exit_code == 31 and path.read_text() == broken
