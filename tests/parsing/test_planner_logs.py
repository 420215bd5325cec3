"""The whole output of other planners, in the shapes that they or their sources print."""

import json

import pytest

import planner
from tests.support.benches import GOOD_PLAN
from tests.support.commands import BLOCKS, SUSSMAN
from tests.support.paths import CASES

CLASSICAL = planner.load(BLOCKS, SUSSMAN)
OVENS = CASES / "log-tfd-plan-repeated"
TEMPORAL = planner.load(OVENS / "domain.pddl", OVENS / "problem.pddl")
SLOW = "0.000: (bake rye)  [4.000]\n4.001: (bake spelt)  [4.000]\n"
QUICK = "0.000: (bake rye)  [4.000]\n1.000: (bake spelt)  [4.000]\n"
SHORT = GOOD_PLAN.splitlines()
LONG = ["(pick-up b)", "(put-down b)", *SHORT]
PREAMBLE = (
    "Number of literals: 4\n(gas) has a finite upper bound: [-inf,10.000]\n"
    "\x1b[01;34mNo analytic limits found\x1b[00m\n"
    "- Duration of (bake rye) is not constant-bounded\n"
)
OPTIC = (
    PREAMBLE + "b (1.000 | 4.000)(G)\n; No metric specified - using makespan\n\n"
    "; Plan found with metric 8.001\n; Time 0.00\n{0}\n * All goal deadlines now no later than 8\n"
    "\nResorting to best-first search\nb (1.000 | 4.000)(G)(G)\n"
    "; Plan found with metric 5.000\n; Time 0.01\n{1}"
)
TFD = "Found new plan:\n{0}Rescheduled Plan:\n{1}Plan length: 2 step(s).\nMakespan   : 5\n"
KAIROS_WARNING = "d.pddl:3:1: warning: uses typing [semantic]\n 3 | (define (domain d)\n   | ^\n"

# Each takes a first plan and a better one.
LOGS = {
    "POPF": PREAMBLE + "b (2.000 | 0.000)b (1.000 | 4.000);;;; Solution Found\n; Time 0.00\n{1}",
    "POPF, then the shell": "b (1.000 | 4.000)(G);;;; Solution Found\n{1}\nreal\t0m0.01s\n",
    "OPTIC": OPTIC,
    "OPTIC, killed in its search": OPTIC + "\n * All goal deadlines now\nb (1.000 | 4.0",
    "OPTIC, to its end": OPTIC + "\n(G)(G)\nProblem Unsolvable\n;;;; Solution Found\n{1}",
    "TFD": TFD + "Total time: 0 seconds\n{1}",
    "TFD, indented": TFD + "Total time: 0 seconds\n  {1}",
    "TFD, improving": TFD.replace("{1}", "{0}") + "New solution has been found.\n" + TFD + "{1}",
    "TFD, with no plan file": TFD + "{1}Search time: 0 seconds\n{1}",
    "ENHSP": " g(n)= 2.0 h(n)=2.0\nProblem Solved\n\nFound Plan:\n{1}\nPlan-Length:2\n",
    "ENHSP, improving": "Found Plan:\n{0}\nPlan-Length:8\nh(I):4.0\nFound Plan:\n{1}\nMetric:6\n",
    "ENHSP, waiting": "Found Plan:\n0: -----waiting---- [0.0]\n{1}\nElapsed Time: 7\n",
    "an older ENHSP": "h(n = s_0)=4.0\nf(n) = 4.0 (Expanded Nodes: 0)\nProblem Solved\n{1}Plan:2",
    "ENHSP's file": "{1}39.0: @PlanEND\n",
    "Kairos": "; cost = 8\n{0}; better plan 2\n; cost = 6\n; makespan = 5.000\n{1}",
    "Kairos, with warnings": KAIROS_WARNING + "; cost = 6\n{1}",
    "Kairos, verbose": KAIROS_WARNING + "[   0.032s] [search] plan 0 with 6 actions, cost 6\n"
    "; cost = 6\n{1}[   0.040s] [orchestrator] engine M3: (bake rye) sets (hot)\nkairos: solved\n",
}


def timed(steps):
    return "".join(f"{time}.0: {step}\n" for time, step in enumerate(steps))


@pytest.mark.parametrize("name", LOGS)
def test_the_last_plan_is_checked(name):
    for task, first, better, cost in (
        (TEMPORAL, SLOW, QUICK, 5),
        (CLASSICAL, timed(LONG), timed(SHORT), 6),
    ):
        result = task.validate(LOGS[name].format(first, better))
        assert (result.cost, result.diagnostics) == (cost, task.diagnostics)
        assert task.validate(LOGS[name].format(first, better).replace("\n", "\r\n")).cost == cost
        spoilt = better.partition("\n")[2]
        assert task.validate(LOGS[name].format(first, spoilt)).status == "invalid"


def test_kairos_writes_sequential_plans_without_times():
    assert CLASSICAL.validate(LOGS["Kairos"].format("\n".join([*LONG, ""]), GOOD_PLAN)).cost == 6


def test_kairos_writes_json():
    def line(is_temporal, steps):
        steps = [{"time": t, "duration": d, "action": a} for t, d, a in steps]
        return json.dumps({"temporal": is_temporal, "cost": 1, "steps": steps}) + "\n"

    text = "".join(line(False, [(t, 0, s) for t, s in enumerate(plan)]) for plan in (LONG, SHORT))
    assert CLASSICAL.validate(text).cost == 6
    cut = CLASSICAL.validate(text[:-30])
    assert cut.cost == 8 and "the one before it" in cut.diagnostics[0].message
    assert (
        TEMPORAL.validate(line(True, [(1.5, 4, "(bake rye)"), (0, 4, "(bake spelt)")])).cost == 5.5
    )


@pytest.mark.parametrize("kept", ["", "0.0", "0.000: (ba", QUICK[:-2], QUICK[:-10]])
def test_a_plan_that_is_cut_off_gives_way_to_the_one_before(kept):
    for log in (OPTIC, LOGS["Kairos"]):
        result = TEMPORAL.validate(log.format(SLOW, kept))
        assert float(result.cost) == 8.001 and "is cut off" in result.diagnostics[-1].message
    assert TEMPORAL.validate(TFD.format(SLOW, QUICK) + kept).cost == 5


def test_an_only_plan_that_is_cut_off_is_an_error():
    with pytest.raises(planner.InputError, match="ends in the middle of its only plan"):
        TEMPORAL.validate(LOGS["POPF"].format("", QUICK[:-14]))


def test_other_steps_after_the_last_plan_are_not_dropped():
    with pytest.raises(planner.InputError):
        TEMPORAL.validate(TFD.format(SLOW, QUICK) + "9.0: (bake rye) [4.0]\n")
    assert CLASSICAL.validate("Found Plan:\n" + "\n".join(s[1:-1] for s in SHORT)).cost == 6
    assert CLASSICAL.validate(f"{GOOD_PLAN}Found Plan:\nThat is all.").cost == 6
