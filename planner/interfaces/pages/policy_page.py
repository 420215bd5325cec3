"""The page on which one walks a policy, and picks each outcome or observation."""

import json
from pathlib import Path
from string import Template

from planner.model.definitions import Problem
from planner.model.plan import Plan
from planner.model.policies import nodes_of, program_lines
from planner.support.budget import Budget
from planner.support.diagnostics import printable
from planner.validation.explain.advice import Advice
from planner.validation.policies.check import PolicyCheck
from planner.validation.policies.ground import Change, Test, bits_of
from planner.validation.semantics.facts import as_pddl
from planner.validation.semantics.prepared import PreparedProblem
from planner.validation.verdict import Cause, Verdict

_ASSETS = Path(__file__).with_name("assets")


def policy_html(
    problem: Problem, plan: Plan, verdict: Verdict, file_name: str, budget: Budget
) -> str:
    """If the agent sees the whole state, the page gets the ground steps, and simulates them."""
    result, policy = verdict.result, nodes_of(plan)
    data = {
        "title": f"{problem.name} ({problem.domain.name})",
        "file": printable(file_name),
        "valid": result.status == "valid",
        "guarantee": result.guarantee,
        "expectedCost": result.expected_cost,
        "message": result.message,
        "policy": policy,
        "lines": list(program_lines(policy)),
    }
    is_sound = verdict.fault is None or verdict.fault.cause not in (
        Cause.MALFORMED_STEP,
        Cause.UNDEFINED_VALUE,
    )
    if is_sound and not problem.is_partly_observed:
        prepared = PreparedProblem(problem)
        check = PolicyCheck(prepared, Advice(prepared), plan, budget)
        data["nodes"] = [
            [
                _test(node.precondition),
                _change(node.change),
                [[_test(t), to] for t, to in node.jumps],
            ]
            for node in check.grounded()
        ]
        data["atoms"] = list(map(as_pddl, check.grounder.bit))
        data["start"] = _atoms(check.grounder.known_start())
    page, style, script = (
        (_ASSETS / name).read_text(encoding="utf-8")
        for name in ("policy.html", "plan.css", "policy.js")
    )
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return Template(page).substitute(style=style, script=script, data=text)


def _atoms(mask: int) -> list[int]:
    return [bit.bit_length() - 1 for bit in bits_of(mask)]


def _test(test: Test) -> list[object]:
    return [
        _atoms(test.true),
        _atoms(test.false),
        [list(map(_test, some)) for some in test.disjunctions],
    ]


def _change(change: Change) -> list[object]:
    conditional = [[_test(test), _change(inner)] for test, inner in change.conditional]
    choices = [[_change(inner) for _, inner in branches] for branches in change.choices]
    return [_atoms(change.deletes), _atoms(change.adds), conditional, choices]
