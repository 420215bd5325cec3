"""How messages are shown, how text is decoded, and what is suggested for a misspelt name."""

import pytest

from planner.model.source import Source, Span
from planner.parsing.spelling import did_you_mean
from planner.parsing.text import decode_source, read_source


def test_a_message_shows_the_line_and_the_related_place():
    source = Source("d.pddl", "(p ?x)\n\t(p a b)")
    error = Span(source, 11, 12).error("too many", (Span(source, 1, 2), "declared here"))
    assert str(error).split("\n") == [
        "d.pddl:2:5: error: too many",
        "        (p a b)",
        "           ^",
        "d.pddl:1:2: note: declared here",
        "    (p ?x)",
        "     ^",
    ]


@pytest.mark.parametrize("offset", [0, 50_000, 99_999])
def test_a_huge_line_is_cut_round_the_marker(offset):
    text = "a" * offset + "X" + "a" * (99_999 - offset)
    _, line, marker = str(Span(Source("d", text), offset, offset + 1).error("here")).split("\n")
    assert len(line) < 140
    assert line[marker.index("^")] == "X"


def test_a_message_is_printable_and_short():
    odd = "\x1b[2J\udce9\u202e\n"
    error = Span(Source(odd, odd), 0, 1).error(odd * 10_000)
    assert [line.isprintable() for line in str(error).split("\n")] == [True] * 3
    assert len(error.message) < 1100


def test_bytes_text_and_files_are_read_alike(tmp_path):
    text = "\ufeffé\r\nb\rc\n"
    (tmp_path / "f").write_bytes(text.encode())
    sources = [decode_source(text.encode(), "-"), read_source(text, "<plan>")]
    sources.append(read_source(tmp_path / "f", "<plan>"))
    assert [source.text for source in sources] == ["é\nb\nc\n"] * 3
    assert [source.name for source in sources] == ["-", "<plan>", str(tmp_path / "f")]


@pytest.mark.parametrize(
    ("name", "meant"), [("suoth", "south"), ("southern", "south"), ("pot_at", "pot-at"), ("x", "")]
)
def test_suggestion(name, meant):
    suffix = did_you_mean(name, iter(["north", "south", "pot-at", "y"]))
    assert suffix == (f"; did you mean `{meant}`?" if meant else "")


def test_suggestion_among_many():
    names = {f"block{n}" for n in range(100_000)}
    assert did_you_mean("blcok54321", names) == "; did you mean `block54321`?"
