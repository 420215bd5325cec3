"""Which sections a definition has, in what order, and how often."""

from planner.parsing.report import Report
from planner.parsing.syntax import Definition, Section

ORDER = {
    "domain": (":requirements", ":types", ":constants", ":predicates", ":functions", ":action"),
    "problem": (":domain", ":requirements", ":objects", ":init", ":goal", ":metric"),
}
KEYWORDS = frozenset({*ORDER["domain"], *ORDER["problem"], ":derived", ":durative-action"})

_REPEATABLE = frozenset({":action", ":derived"})
_SINGLE = frozenset({":domain", ":init", ":goal", ":metric"})


def check_sections(definition: Definition, report: Report) -> None:
    """Lists of declarations may be repeated and sections reordered, each with a warning."""
    rank = {keyword: n for n, keyword in enumerate(ORDER[definition.kind])}
    rank[":derived"] = rank.get(":action", 0)
    first: dict[str, Section] = {}
    previous: Section | None = None
    in_order = True
    for section in definition.sections:
        keyword = section.keyword
        if keyword in first and keyword not in _REPEATABLE:
            related = (first[keyword].place, "the first is here")
            if keyword in _SINGLE:
                report.error(section.place, f"a second `{keyword}`; only one is allowed", related)
            else:
                report.warning(section.place, f"a second `{keyword}`; both are read", related)
        elif in_order and previous and rank[keyword] < rank[previous.keyword]:
            report.warning(section.place, f"`{keyword}` should come before `{previous.keyword}`")
            in_order = False
        first.setdefault(keyword, section)
        previous = section
