"""The English words by which a response announces, explains, rejects or doubts a plan."""

import re


def words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})", re.IGNORECASE | re.VERBOSE)


FINAL = re.compile(
    r"^(?:[^\w\n]|_)*+final (?:answer|plan|solution)\b[*_ ]*(?::|$)", re.IGNORECASE | re.MULTILINE
)
TITLE = re.compile(r"\W*(?:pddl |short |the )?(?:plan|answer|solution)\W*", re.IGNORECASE)
ASIDE = words(r"""
      explanation | verif(?!ied) | validat(?!ed) | check(?!ed|\w*:\ *\w) | justif
    | (?:note(?!\ that)|why|how|breakdown|trace|rationale)s?\b | in\ (?:plain\ )?(?:words|english)
    | for\ example | e\.g\.
""")
NEGATION = r"(?:not|no|never|cannot|none|nothing|neither|unable|\w+n['\u2019]t)\b"
FAULT = r"""
    (?: wrong | incorrect | invalid | illegal | incomplete | impossible | unsolvable | unreachable
      | mistake | error | flaw | fail | violat | broken | breaks | miss(?:es|ed|ing) | bad\b )
"""
# Steps that are shown as what not to do.
_COUNTEREXAMPLE = words(rf"""
      would (?:n.t|\ not) | would\ (?:\w+\ ){{0,2}} {FAULT}
    | (?:common|typical|classic|frequent)\ {FAULT}
    | {FAULT}\ (?:approach|way|order|example|plan\ would)
    | counter-?example | pitfall | tempt | na[i\u00ef]ve | not\ to\ do
    | (?<![\w)]\ ) to\ undo | to\ avoid\W*$ | avoid\ (?:doing\ )?(?:this|the\ following)\W*$
    | (?:do\ not|don.t|cannot|can.t)\ (?:simply\ |just\ )? (?:do|try|start|begin)\b
    | (?:following|this,?)\ (?:\w+\ )? (?:{FAULT}s|does\ not\ work|is\ {FAULT}) \W*: | not\ \(
""")
_RECOMMENDS = words(r"(?:use|instead|final|real|here|so|(?<!not\ )(?<!t\ )do\ this)\b")
_FINDS_FAULT = words(f"{FAULT}|{NEGATION}")
POINTS_BACK = words(
    r"(?:above|previous|earlier|my|mine|that\ (?:is|was|would|plan)|th(?:is|e)\ plan)\b"
)


def rejects_steps(sentence: str) -> bool:
    """Returns whether a sentence shows steps as what not to do, and leaves the plan alone."""
    if re.match(r"(?i)\W*(?:by|in|for) (?:contrast|comparison)\b", sentence):
        return bool(_FINDS_FAULT.search(sentence))
    if not (found := _COUNTEREXAMPLE.search(sentence)):
        return False
    return not (POINTS_BACK.search(sentence) or _RECOMMENDS.search(sentence, found.end()))


def announces_counterexample(line: str) -> bool:
    """Returns whether the last clause of a line rejects the steps that follow it."""
    last_clause = re.split(r"[.;] |, (?:so|but) ", line)[-1]
    return rejects_steps(last_clause) and not line.rstrip().endswith(".")
