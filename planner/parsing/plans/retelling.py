"""Tells steps in prose that only retell a plan from those that add to it or replace it."""

import re
from collections.abc import Sequence

from planner.model.plan import Step
from planner.parsing.plans.english import English, Said, clauses, is_finite_verb, only_leads_in
from planner.parsing.plans.markers import blanked
from planner.parsing.plans.wording import ASIDE, words

LATER_ANSWER, FURTHER_STEP = "a later answer", "a further step"

_GOES_ON = words(r"""
    (?:then|next|finally|lastly|after\ th\w+|afterwards?|also|again|too|add|append|one\ more
      |at\ the\ end|to\ finish|finish\ (?:by|with)|followed\ by
      |forg[eo]t|(?:extra|further|additional)\ \w+)\b
""")
_PASSIVE = words(r"(?:be|is|gets?)\ (?:then\ )?(?:\w+ed|put|taken)\b|goes\b")
_LATER = words(r"(?:then|last|afterwards)\b")
_REPLACES = words(
    r"(?:just|simply|only|instead|rather|better|shorter|alternat\w+|or|option\w*|if)\b"
)
_BEGINS = words(r"(?:first|begin|start|initial|step\ 1\b)")
_EXPLAINS = words(r"(?:summary|short|reason|idea|strategy|point|walk|result|state|step)")


class Retelling:
    """Follows the sentences after a plan. `heading` is the last one that they stand under."""

    def __init__(self, steps: Sequence[Step], english: English, text: str) -> None:
        self.heading = ""
        self._planned, self._english = [step[:2] for step in steps], english
        self._known = set(self._planned)
        self._told: int | None = None  # how many steps of the plan have been told again
        self._listed = list[tuple[str, tuple[str, ...]]]()  # with no word round them
        self._last_named = {word[0].lower(): word.start() for word in re.finditer(r"[\w-]+", text)}

    @property
    def is_explaining(self) -> bool:
        return self._told is not None or bool(ASIDE.search(self.heading))

    @property
    def lists_another_plan(self) -> bool:
        """Whether steps have been listed, with no explanation, that are not the whole plan."""
        return bool(self._listed) and self._listed != self._planned

    def note_start(self, sentence: str, said: list[Said], offset: int, is_remark: bool) -> None:
        """Notes whether a sentence begins a retelling. It `is_remark` on the last step's line."""
        if self._told is None and not _GOES_ON.match(sentence.lstrip(' \t*-,;`"')):
            self._told = 0 if self._starts(sentence, said, offset, is_remark) else None

    def is_continued_by(self, sentence: str, said: list[Said]) -> bool:
        """Returns whether a sentence is no more than "then" and steps."""
        is_free = self._told is None and not self.heading
        return is_free and bool(said and _GOES_ON.search(sentence)) and only_orders(sentence, said)

    def departure(self, sentence: str, said: list[Said]) -> str | None:
        """Returns what the steps and orders of a sentence could be, unless they retell the plan."""
        if any(each.step[:2] not in self._known for each in said):
            return FURTHER_STEP if len(said) == 1 else LATER_ANSWER
        orders = [each.step[:2] for each in said if each.is_order]
        if orders and _REPLACES.search(f"{self.heading} {sentence}") and orders != self._planned:
            return LATER_ANSWER
        is_explained = ASIDE.search(self.heading) or _EXPLAINS.search(self.heading)
        if "(" in sentence and not is_explained and only_orders(sentence, said):
            self._listed += orders
        if self._told is None:
            return FURTHER_STEP if self._asks_for_more(sentence, said) else None
        for order in orders:
            is_echo = self._told > 0 and order == self._planned[self._told - 1]
            if not is_echo or _GOES_ON.search(sentence):
                try:
                    self._told = self._planned.index(order, self._told) + 1
                except ValueError:
                    return FURTHER_STEP
        if self._told == len(self._planned):
            self._told, self.heading = None, ""
        return None

    def _asks_for_more(self, sentence: str, said: list[Said]) -> bool:
        is_asked = bool(said) and not is_finite_verb(next_word(sentence, said[0].step.end))
        if is_asked and (
            said[0].is_order or _GOES_ON.search(sentence) or only_orders(sentence, said)
        ):
            return True
        rest = _without(said, sentence)
        for start, end in clauses(rest):
            if self._english.is_order(clause := rest[start:end]):
                return True
            if self._english.objects_in(clause):
                return bool(_PASSIVE.search(rest) and _LATER.search(sentence))
        return False

    def _starts(self, sentence: str, said: list[Said], offset: int, is_remark: bool) -> bool:
        named = self._english.objects_in(sentence)
        if not (self._planned and (named or said)):
            return False
        first, last, goes_on = self._planned[0], self._planned[-1], _GOES_ON.search(sentence)
        is_of_last = set(named) <= set(last[1]) and all(each.step[:2] == last for each in said)
        if is_remark and is_of_last and not goes_on:
            return True
        lead = self.heading + sentence[: sentence.find(":") + 1]
        is_explained = ASIDE.search(lead) or _EXPLAINS.search(lead)
        if _BEGINS.search(sentence) and (is_explained or not lead) and set(named) & set(first[1]):
            return True
        described = self._english.objects_in(sentence[: said[0].step.column]) if said else named
        is_first = described[0] in first[1] if described else said[0].step[:2] == first
        if is_explained and (not goes_on or (is_first and len(named) > 2)):
            return True
        orders = [each.step[:2] for each in said if each.is_order]
        if ":" in sentence and len(orders) > 1 and orders != self._planned:
            return False
        after = offset + (len(sentence) if len(said) < 2 and len(named) < 3 else 0)
        return is_first and all(self._last_named.get(name, -1) >= after for name in last[1])


def only_orders(sentence: str, said: list[Said]) -> bool:
    return only_leads_in(_without(said, sentence)) and not sentence.endswith("?")


def next_word(text: str, start: int) -> str:
    return "".join(re.findall(r"[a-z]+", text[start : start + 40])[:1])


def _without(said: list[Said], sentence: str) -> str:
    return blanked(sentence, [(each.step.column, each.step.end) for each in said])
