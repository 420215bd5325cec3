"""Reads a policy: steps, with labels and with lines of `if`, `goto` and `stop` between them."""

import re
from collections.abc import Container

from planner.model.formulas import Atom
from planner.model.plan import Instruction, Jump, Plan, Step
from planner.model.source import Source, Span
from planner.parsing.plans.reader import read_plan
from planner.support.diagnostics import InputError

_ATOM = r"\(\s*+\w[^()]*+\)"
_LITERAL = re.compile(rf"\(\s*+(?P<not>not)\s*+(?P<negated>{_ATOM})\s*+\)|{_ATOM}")
_ONE = rf"(?:\(\s*+not\s*+{_ATOM}\s*+\)|{_ATOM})"
_LINE = re.compile(
    rf"""\s*+ (?: (?P<label>[\w-]++) \s*+ : )? \s*+
         (?: (?P<step>{_ATOM})
           | (?: if \s*+ (?P<test> {_ONE} | \(\s*+and(?:\s*+{_ONE})++\s*+\) ) \s*+ )?
             (?P<jump> stop | goto \s++ (?P<target>[\w-]++) )
           | ```\w*+
         )? \s*+""",
    re.VERBOSE,
)
_HAS_JUMP = re.compile(
    r"(?im)^[ \t]*+(?:[\w-]++[ \t]*+:[ \t]*+)?(?:if\s*+\(|goto\s|stop\s*+(?:;|$))"
)
_BLOCK = re.compile(r"(?ms)^```\w*+$.*?^```")
_FORMS = (
    "a line of a policy is a step, `goto LABEL` or `stop`, and the last two may follow `if ATOM`"
)


def read_policy(source: Source, actions: Container[str]) -> Plan:
    """Returns the policy, or a plain plan if the text has no jump. It raises InputError."""
    if not _HAS_JUMP.search(source.text):
        return read_plan(source, actions)
    lines, labels, offset = list[tuple[Span, re.Match[str]]](), dict[str, int](), 0
    for text in source.text.split("\n"):
        code = text.partition(";")[0]
        span = Span(source, offset + len(code) - len(code.lstrip()), offset + len(code.rstrip()))
        offset += len(text) + 1
        if (match := _LINE.fullmatch(code.lower())) is None:
            raise InputError([span.error(_FORMS)])
        if match["label"] in labels:
            raise InputError([span.error(f"the label `{match['label']}` stands twice")])
        if match["label"]:
            labels[match["label"]] = len(lines)
        if match["step"] or match["jump"]:
            lines.append((span, match))
    return _program(lines, labels)


def policy_in_answer(source: Source, actions: Container[str]) -> Plan | None:
    """Reads the last block of code with a jump, or else the whole text. None means no jump."""
    if not _HAS_JUMP.search(source.text):
        return None
    blocks = [each for each in _BLOCK.finditer(source.text) if _HAS_JUMP.search(each[0])]
    text = source.text
    if blocks:
        text = "\n" * text.count("\n", 0, blocks[-1].start()) + blocks[-1][0]
        if "(" in source.text[blocks[-1].end() :]:
            return Plan((), why_absent="The policy is followed by text that may be more steps.")
    try:
        return read_policy(Source(source.name, text), actions)
    except InputError as error:
        return Plan((), why_absent=f"The policy cannot be read: {error.diagnostics[0].message}.")


def _program(lines: list[tuple[Span, re.Match[str]]], labels: dict[str, int]) -> Plan:
    """Makes an instruction of each step and each label, with the jumps that follow it."""
    firsts = {0, *labels.values(), *(n for n, (_, line) in enumerate(lines) if line["step"])}
    number = {first: n for n, first in enumerate(sorted(firsts - {len(lines)}))}
    steps, parts = list[Step](), list[tuple[int | None, list[Jump]]]()
    for position, (span, line) in enumerate(lines):
        if position in number:
            parts.append((len(steps) if line["step"] else None, []))
        if line["step"]:
            name, *arguments = line["step"][1:-1].split()
            steps.append(Step(name, tuple(arguments), span))
            continue
        if line["target"] and line["target"] not in labels:
            raise InputError([span.error(f"there is no label `{line['target']}`")])
        target = number.get(labels[line["target"]]) if line["target"] else None
        literals = tuple(_literal(each, span) for each in _LITERAL.finditer(line["test"] or ""))
        parts[-1][1].append(Jump(literals, target))
    ends = [*range(1, len(parts)), None]
    program = (
        Instruction(step, (*jumps, Jump((), end)))
        for (step, jumps), end in zip(parts, ends, strict=True)
    )
    return Plan(tuple(steps), program=tuple(program))


def _literal(match: re.Match[str], span: Span) -> tuple[Atom, bool]:
    predicate, *terms = (match["negated"] or match[0])[1:-1].split()
    return Atom(span, predicate, tuple(terms)), not match["not"]
