"""Reads steps in plain English, such as "pick B up and stack it on C", by the task's own names."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from planner.model.actions import Action
from planner.model.definitions import Problem
from planner.model.plan import UNREADABLE
from planner.model.subtypes import TypeHierarchy
from planner.parsing.plans.lines import Written


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_WORD = re.compile(r"\w(?:[\w-]*\w)?")
_CLAUSE_END = re.compile(
    r"[,;:!?()\n\u2013\u2014\u2192]|\.(?!\w)|[-=]+>|\s-+\s|\band\b|(?=\bthen\b)", re.IGNORECASE
)
_GIVES_PURPOSE = re.compile(
    r"^\W*+(?:to|in order|since|because|once|with|now that)\b|\b(?:need|must|have to)\b",
    re.IGNORECASE,
)
_PREPOSITIONS = _set("on onto atop of from off to into in inside at with using via by over")
_LINKS = _PREPOSITIONS | _set("the a an top up down back out away")
# These may stand before the verb of an order.
_FILLERS = _set("""
    first firstly second third then next now finally last lastly after afterwards afterward that
    this also so and oh ok okay just simply please plus we i you ll d will can must should need
    have to let us s me step do run execute perform apply add append at the end finish by with
    final result
""")
# These never stand within a step. Those of the first line would turn its meaning round.
_STOPS = _set("""
    under underneath below beneath not no never or nor instead except unless if twice
    is are was were be been has have had can cannot must will would should may might does did
    and but then so because since which while when once until before after as for than
    it its this that these those there here all both each every only now still thus therefore
""")
_MOST_WORDS = 10  # for the verb of a step, and for each of its objects
_BEGINS_REMARK = _set("so because since which as to now first next last")


class Said(NamedTuple):
    """A step within a clause. It `is_order` if it is all that the clause asks for."""

    step: Written
    is_order: bool


def clauses(text: str) -> Iterator[tuple[int, int]]:
    """Yields where each clause starts and ends."""
    start = 0
    for mark in _CLAUSE_END.finditer(text):
        yield start, mark.start()
        start = mark.end()
    yield start, len(text)


def only_leads_in(text: str) -> bool:
    """Returns whether the text has only such words as "and then we"."""
    return all(word in _FILLERS or word.isdigit() for word in _WORD.findall(text.lower()))


class English:
    def __init__(self, problem: Problem) -> None:
        self._problem, self._objects = problem, problem.objects

    @cached_property
    def _verbs(self) -> dict[str, list[tuple[Action, frozenset[str]]]]:
        """For each word that begins the name of some actions, those with the rest of the name."""
        verbs: dict[str, list[tuple[Action, frozenset[str]]]] = {}
        for action in self._problem.domain.timeless_actions():
            verb, *others = re.split("[-_]", action.name)
            forms = {verb: others, action.name: [], "".join([verb, *others]): []}
            forms |= {action.name[: -len(p)]: [p] for p in ("up", "down") if verb.endswith(p)}
            for form, rest in forms.items():
                verbs.setdefault(form, []).append((action, frozenset(rest)))
        return verbs

    @cached_property
    def _declared(self) -> str:
        domain = self._problem.domain
        names = (domain.name, *domain.types, *domain.predicates, *domain.functions, *self._verbs)
        return " ".join(names)

    @cached_property
    def _types(self) -> TypeHierarchy:
        return TypeHierarchy(self._problem.domain.types)

    def objects_in(self, text: str) -> list[str]:
        words = _WORD.findall(text)
        return [word.lower() for at, word in enumerate(words) if self._is_object(words, at)]

    def speaks_of_domain(self, text: str) -> bool:
        """Returns whether a word is part of a declared name, as "table" is of `ontable`."""
        words = (re.sub("(?:ing|ed|s)$", "", word) for word in _WORD.findall(text.lower()))
        return any(len(w) > 3 and w not in _STOPS and w in self._declared for w in words)

    def is_declared(self, word: str) -> bool:
        return word in self._objects or word in self._verbs or f" {word} " in self._declared

    def is_order(self, clause: str) -> bool:
        """Returns whether the clause tells someone to do something to an object, by any verb."""
        words = _WORD.findall(clause)
        at = self._after_fillers(words)
        if at == len(words) or not (verb := words[at].lower())[0].isalpha():
            return False
        is_noun = verb in _LINKS or verb in _STOPS or self.is_declared(verb)
        if verb not in self._verbs and (is_noun or re.search("(?:[^s]s|ing|ed|ly)$", verb)):
            return False
        for index in range(at + 1, min(at + 5, len(words))):
            if self._is_object(words, index):
                return not is_finite_verb("".join(words[index + 1 : index + 2]))
            if words[index].lower() in _STOPS or is_finite_verb(words[index]):
                break
        return False

    def said(self, text: str, start: int, end: int, it: str | None) -> Said | None:
        """Returns the first step that a clause names. `it` is the object that "it" stands for."""
        found = list(_WORD.finditer(text, start, end))
        words = [each[0] for each in found]
        first = self._after_fillers(words)
        for at in range(first, len(words)):
            word = words[at].lower()
            stem = re.sub("(?:s|ing)$", "", word)
            verbs = (word,) if stem == word else (word, stem, stem[:-1], f"{stem}e")
            candidates = [each for verb in verbs for each in self._verbs.get(verb, ())]
            if not candidates or (at and words[at - 1].lower() in ("the", "a")):
                continue
            read = (self._phrase(words, at, *candidate, it) for candidate in candidates)
            if (best := max(filter(None, read), default=None)) is not None:
                is_whole, _, stop, name, arguments = best
                rest = words[stop].lower() if stop < len(words) else "so"
                is_remark = rest in _BEGINS_REMARK or rest.endswith("ing")
                is_order = at == first and word in self._verbs and is_remark
                if is_whole or (is_order and arguments):
                    step = Written(name, arguments, found[at].start(), found[stop - 1].end())
                    return Said(step, is_order)
        return None

    def steps(self, line: str, it: str | None, in_list: bool) -> list[Written]:
        """Returns the steps that a line orders. An order that names no action is unreadable.

        Such an order counts only after a step of its line, or if the line is `in_list` of steps.
        """
        steps, unknown = list[Written](), list[Written]()
        is_open = True  # nothing in the sentence so far makes it more than a list of orders
        for begin, end in clauses(line):
            clause, mark = line[begin:end], line[max(0, begin - 3) : begin].rstrip()[-1:]
            unknown = [] if mark == ":" else unknown  # that was a title
            is_open = is_open or mark in ".:!;"
            is_remark = bool(steps) and mark in "(:-\u2013\u2014"
            if mark == "(" and (not steps or ")" not in line[begin:]):
                is_open = False  # a step in parentheses is not English
                continue
            said = self.said(line, begin, end, it)
            if said and said.is_order and (is_open or steps):
                if not (is_remark and said.step[:2] == steps[-1][:2]):
                    steps += [*unknown, said.step]
                unknown, it = [], next(iter(said.step.arguments), it)
            elif _GIVES_PURPOSE.search(clause) or is_remark:
                continue
            elif self.is_order(clause):
                (steps if steps or in_list else unknown).append(Written(UNREADABLE, (), begin, end))
            elif not only_leads_in(clause):
                is_open = False
        return steps

    def _after_fillers(self, words: list[str]) -> int:
        for at, word in enumerate(map(str.lower, words)):
            if word in self._verbs or not (word in _FILLERS or word.isdigit()):
                return at
        return len(words)

    def _is_object(self, words: list[str], at: int) -> bool:
        """Returns whether a word is an object. "A" and "I" may be mere English."""
        word, following = words[at], "".join(words[at + 1 : at + 2]).lower()
        if word.lower() not in self._objects:
            return False
        if word.lower() not in ("a", "i") or not following or (word == "A" and at > 0):
            return True
        is_linked = following in _LINKS or following in self._objects
        return is_linked or (word != "I" and (following in _STOPS or is_finite_verb(following)))

    def _phrase(
        self, words: list[str], verb: int, action: Action, name: frozenset[str], it: str | None
    ) -> tuple[bool, int, int, str, tuple[str, ...]] | None:
        """Reads on from a verb, for as long as the words can belong to a step of this action.

        Returns whether it has all its objects, the words in its name, its end, and the step.
        """
        found = list[tuple[str, str]]()  # each object, after its preposition
        missing, preposition, stop = set(name), "", verb + 1
        for at in range(
            verb + 1, min(len(words), verb + _MOST_WORDS * (len(action.parameters) + 1))
        ):
            word, is_whole = words[at].lower(), len(found) >= len(action.parameters)
            if word in missing:
                missing.remove(word)
            elif self._is_object(words, at) or (word == "it" and it):
                found.append((preposition, it if word == "it" and it else word))
                preposition = ""
            elif word == "to" and is_whole and words[at + 1 : at + 2] != ["the"]:
                break
            elif word in _LINKS:
                preposition = preposition or (word if word in _PREPOSITIONS else "")
            elif not self._is_noun(words, at):
                break
            stop = at + 1
        if missing:
            return None
        arguments = self._in_order(found, action)
        return len(found) == len(action.parameters), len(name), stop, action.name, arguments

    def _is_noun(self, words: list[str], at: int) -> bool:
        """Returns whether a word is a noun as in "the table", "block B" or "the red block"."""
        word, before = words[at].lower(), words[at - 1].lower()
        if word in _STOPS or len(word) < 3 or not word.isalpha():
            return False
        if before in self._objects:
            return words[at - 2].lower() == "the"
        names_next = at + 1 < len(words) and self._is_object(words, at + 1)
        return before in ("the", "on", "onto") or names_next or word in self._declared

    def _in_order(self, found: list[tuple[str, str]], action: Action) -> tuple[str, ...]:
        """Puts direct objects first and "from" before "to". The types overrule that order."""
        found = sorted(found, key=lambda each: bool(each[0]))
        for at in range(len(found) - 1):
            if (found[at][0], found[at + 1][0]) == ("to", "from"):
                found[at], found[at + 1] = found[at + 1], found[at]
        left, typed = [name for _, name in found], []
        for parameter in action.parameters:
            allowed = self._types.descendants(parameter.types)
            fitting = (
                n for n in left if n in self._objects and allowed & {*self._objects[n].types}
            )
            if (name := next(fitting, None)) is None:
                return tuple(name for _, name in found)
            left.remove(name)
            typed.append(name)
        return (*typed, *left)


def is_finite_verb(word: str) -> bool:
    """Returns whether a word is like "is", "must" or "frees", and so follows a subject."""
    return (
        re.fullmatch(r"is|was|has|can|must|will|would|are|(?!this|afterwards)[a-z]{2,}[^su]s", word)
        is not None
    )
