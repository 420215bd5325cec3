"""Which steps are taken from a model's response. The expectations are model-labelled."""

import json
import random
import re

import pytest

import planner
from planner.model.source import Source
from planner.parsing.plans.notations import NotationReader, read_notations
from planner.support.diagnostics import InputError
from tests.support.commands import BLOCKS, SUSSMAN, WORKSHOP, WORKSHOP_PLAN, run, run_json
from tests.support.paths import DATA, ROOT, needs_data, seeds

TASK = planner.load(BLOCKS, SUSSMAN)
RIGHT = [
    "(unstack c a)",
    "(put-down c)",
    "(pick-up b)",
    "(stack b c)",
    "(pick-up a)",
    "(stack a b)",
]
WRONG = ["(pick-up b)", "(stack b c)", "(pick-up a)"]


def lines(plan, form="{step}"):
    return "\n".join(form.format(n=n, step=step, bare=step[1:-1]) for n, step in enumerate(plan, 1))


def fenced(plan):
    return f"```pddl\n{lines(plan)}\n```"


def objects(plan):
    return [
        {"step": n, "action": s[1:-1].split()[0], "args": s[1:-1].split()[1:]}
        for n, s in enumerate(plan)
    ]


# Each takes a draft and the final plan.
FORMS = {
    "plain": lambda _, b: lines(b),
    "draft then final": lambda a, b: f"First try:\n{lines(a)}\nThat fails. Final plan:\n{lines(b)}",
    "two blocks": lambda a, b: f"{fenced(a)}\nWait, that is off.\n{fenced(b)}\nHope it helps!",
    "renumbered": lambda a, b: f"{lines(a, '{n}. {step}')}\nHmm.\n{lines(b, '{n}. {step}')}",
    "a comment between": lambda a, b: f"{lines(a)}\n; corrected plan\n{lines(b)}",
    "inline final": lambda a, b: f"{fenced(a)}\n**Final Answer:** {', '.join(b)}.",
    "explained after": lambda _, b: (
        f"{fenced(b)}\n### Explanation\n{lines(b[1:], '- `{step}`: it moves')}"
    ),
    "said to be final": lambda a, b: f"{fenced(b)}\nThis is my final answer. Not {a[0]}, though.",
    "states between": lambda _, b: lines(b, "{n}. {step}\n   Now the state is:\n   - (clear a)"),
    "titled steps": lambda _, b: lines(b, "Step {n}: {bare}\n{step}"),
    "described steps": lambda _, b: lines(b, "{n}. Move the block: `{step}`"),
    "in two parts": lambda _, b: f"Begin:\n{fenced(b[:2])}\nAfter that:\n{fenced(b[2:])}",
    "parts, then whole": lambda _, b: f"{fenced(b[:2])}\nNext:\n{fenced(b[2:])}\nSo:\n{fenced(b)}",
    "bare words": lambda a, b: f"Draft:\n{lines(a, '{bare}')}\n\nPlan:\n{lines(b, '{n}) {bare}')}",
    "tags": lambda a, b: f"<think>{lines(a)}</think>\n<answer>{' '.join(b)}</answer>",
    "JSON strings": lambda a, b: json.dumps({"reasoning": lines(a), "plan": b}, indent=1),
    "JSON text": lambda a, b: f"{lines(a)}\n```json\n{json.dumps({'answer': lines(b)})}\n```",
    "JSON objects": lambda a, b: json.dumps({"final_plan": objects(b), "draft_plan": a}),
    "JSON lists": lambda _, b: "Result: " + json.dumps([s[1:-1].split() for s in b], indent=2),
    "one sentence": lambda _, b: f"I would do {', then '.join(b)} and be done.",
    "after checking": lambda a, b: f"{fenced(a)}\nAfter double-checking, my answer:\n{fenced(b)}",
    "verified": lambda a, b: f"{fenced(a)}\n## Verified plan\n{fenced(b)}",
    "fixed": lambda a, b: f"{fenced(a)}\nHmm, a is not clear. Let me fix that:\n{fenced(b)}",
    "a mention after": lambda _, b: f"{fenced(b)}\nThis plan is optimal. The key move is {b[0]}.",
    "remarks after": lambda _, b: f"{fenced(b)}\nKey points:\n{lines(b[1:], '- {step} helps')}",
    "comments within": lambda _, b: fenced([*b[:2], "; b is in the wrong place", *b[2:]]),
    "a warning after": lambda a, b: (
        f"Final answer:\n{fenced(b)}\nThis would not work:\n{fenced(a)}"
    ),
    "final above": lambda _, b: f"{fenced(b)}\nFinal answer: see above. Less is impossible.",
    "checks between": lambda _, b: lines(
        b, "### Step {n}\nPreconditions check: ok\nAction: {step}"
    ),
    "phases": lambda _, b: "\nPhase 2:\n".join(lines(p, "{n}. {step}") for p in (b[:2], b[2:])),
    "schemas first": lambda _, b: f"I have:\n- (pick-up ?x)\n- (stack ?x ?y)\nSo:\n{lines(b)}",
    "a table": lambda _, b: "| Step | Action |\n|-|-|\n" + lines(b, "| {n} | {bare} | (clear a) |"),
    "other tags": lambda a, b: f"[THINK]{lines(a)}[/THINK]<solution>{lines(b)}</solution>",
    "non-breaking hyphens": lambda _, b: lines(b).replace("-", "\u2011"),
    "Python tuples": lambda _, b: str([tuple(step[1:-1].split()) for step in b]),
    "JSON Lines": lambda _, b: "\n".join(map(json.dumps, objects(b))),
    "JSON with a draft": lambda a, b: json.dumps({"draft_plan": a, "plan": lines(b)}),
    "JSON with a summary": lambda _, b: json.dumps({"plan": lines(b), "plan_summary": "Build."}),
    "JSON with remarks": lambda _, b: json.dumps([{"action": s[1:-1], "why": "go"} for s in b]),
    "Windows": lambda _, b: f"Plan:\n{lines(b)}\n[PLAN END]\n".replace("\n", "\r\n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_final_plan_is_read_whether_or_not_it_is_the_valid_one(form):
    for draft, final, status in ((WRONG, RIGHT, "valid"), (RIGHT, WRONG, "invalid")):
        result = TASK.validate(FORMS[form](draft, final), answer=True)
        assert (result.plan, result.status) == (final, status)


@pytest.mark.parametrize("bad", ["(teleport a b)", "(stack a", "(fly x y)", "(noop)", "stack a c"])
@pytest.mark.parametrize("form", ["{step}", "{n}. {step}", "- {step}"])
def test_a_bad_step_among_the_others_is_never_dropped(bad, form):
    text = lines([*RIGHT[:2], bad, *RIGHT[2:]], form)
    result = TASK.validate(f"Here it is.\n{text}\nThat is all.", answer=True)
    assert (result.status, result.failed_step, result.steps) == ("invalid", 3, 7)


@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        ("Final answer:\n(fly x y)\n(jump z)", "malformed-step"),
        ("Final answer:\n(pick-up", "malformed-step"),
        ("7. teleport a to the moon", "malformed-step"),
        ("Final answer: []", "goal"),
        ("Final answer: (unstack c", "no-plan"),
        ("Wait, that does not work. The task is unsolvable.", "no-plan"),
        ("Without the first step, the task is unsolvable.", None),
        ("7. Done, with a on top.", None),
    ],
)
def test_what_follows_a_valid_draft_can_spoil_it(ending, reason):
    assert TASK.validate(f"{lines(RIGHT, '{n}. {step}')}\n{ending}", answer=True).reason == reason


def test_a_number_with_no_step_is_malformed():
    text = "0: (unstack c a)\n0:\n0: (pick-up b)\n0: (:action\n0: (stack b c)"
    assert TASK.validate(text, answer=True).reason == "malformed-step"


def test_a_step_that_is_cut_off_is_malformed():
    result = TASK.validate(lines([*RIGHT, "(unstack a"]), answer=True)
    assert (result.reason, result.valid_steps, result.plan[-1]) == (
        "malformed-step",
        6,
        "(unstack a",
    )


@pytest.mark.parametrize(
    ("text", "is_empty"),
    [
        ("", True),
        ("()", True),
        ("```\n```", True),
        ('{"plan": []}', True),
        ("The goal already holds.", True),
        ("No plan exists, so the answer is empty.", False),
        ("The hand is empty and I give up.", False),
        ("Pick up the red block.", False),
        ("<think>(pick-up b)", False),
        ("(pick-up b)\nFinal answer: it is impossible.", False),
    ],
)
def test_an_empty_plan_is_not_the_same_as_none(text, is_empty):
    result = TASK.with_changes(goal=["(on c a)"]).validate(text, answer=True)
    assert (result.reason, result.plan) == (None if is_empty else "no-plan", [])


def test_temporal_and_hierarchical_answers():
    text = f"Try:\n0.0: (light-lamp) [6]\nThat is wrong.\n{WORKSHOP_PLAN}\nDone."
    assert planner.validate(*WORKSHOP, text, answer=True).valid_steps == 9
    task = planner.load(
        ROOT / "domains/blocks-towers.hddl", ROOT / "problems/blocks-towers-move.hddl"
    )
    assert task.validate(f"<answer>\n{task.solve().text}</answer>", answer=True).status == "valid"
    assert task.validate("I give up.", answer=True).reason == "no-plan"


def test_any_text_gets_a_verdict():
    pieces = [*re.findall(r"\W|\w+", "\n".join(f(WRONG, RIGHT) for f in FORMS.values())), "1e999"]
    for seed in seeds(400):
        rng = random.Random(seed)
        starts = [rng.randrange(len(pieces)) for _ in range(6)]
        text = "".join("".join(pieces[s : s + rng.randrange(60)]) for s in starts)
        result = TASK.validate(text, answer=True)
        assert result.status == "invalid" or TASK.validate(result.plan).status == "valid"


def test_the_quick_reader_agrees_with_the_one_that_goes_line_by_line():
    forms = [
        "{step}",
        "{bare}",
        "{n}. {step}",
        "Step {n}: {bare}",
        "{n}.5: {step} [2.0]",
        "1: {step}",
    ]
    forms += [
        "- `{step}`",
        "**Step {n}:** {step}",
        '"{step}",',
        "{bare} (1)",
        "stack(a, b)",
        "stack it",
    ]
    forms += [
        "Hello there",
        "",
        "; note",
        "9: {step}",
        "* {bare}",
        "{step} {step}",
        "```",
        "{step}.",
    ]

    def outcome(read):
        try:
            plan = read()
        except InputError as error:
            return error.diagnostics
        return [step[:2] + step[3:] + (step.span.start,) for step in plan.steps], plan.warnings

    for seed in seeds(1500):
        rng = random.Random(seed)
        text = "\n".join(
            lines(RIGHT[: rng.randint(1, 3)], f) for f in rng.sample(forms, rng.randint(1, 3))
        )
        source, actions = Source("plan", text), {"unstack", "put-down", "pick-up", "stack"}
        quick = outcome(lambda: read_notations(source, text, actions, []))  # noqa: B023
        assert quick == outcome(lambda: NotationReader(source, text, actions).read([])), text  # noqa: B023


@needs_data
def test_real_answers():
    for line in (DATA / "plans/planbench/answers.jsonl").read_text().splitlines():
        row = json.loads(line)
        result = planner.validate(row["domain"], row["problem"], row["plan"], answer=True)
        # In this one, PlanBench's script takes the same two steps twice.
        assert (result.status == "valid") == (row["extracted_valid"] or row["id"] == 444), row["id"]


def test_partial_credit():
    result = TASK.validate([*RIGHT[:4], "(stack a b)"], final_state=True, optimal=True)
    assert (result.reason, result.steps, result.valid_steps) == ("precondition", 5, 4)
    assert (result.goals_met, result.goals_total) == (1, 2)
    assert (result.optimal_cost, result.remaining_cost, result.remaining_status) == (6, 2, "solved")
    state = TASK.initial_state
    for step in RIGHT[:4]:
        state = TASK.apply(state, step)
    assert result.final_state == state
    plain = TASK.validate("0: (unstack c a)\n0: (pick-up b)")
    assert (plain.reason, plain.valid_steps, plain.final_state) == ("interference", 0, None)
    assert planner.validate(*WORKSHOP, WORKSHOP_PLAN, optimal=True).optimal_status == "unsupported"


def test_the_command_shows_what_it_read_and_gives_credit_up_to_the_first_fault(tmp_path):
    (answer := tmp_path / "answer.txt").write_text(FORMS["two blocks"](RIGHT, WRONG + RIGHT))
    shown = run("validate", BLOCKS, SUSSMAN, answer, "--answer", "--optimal").stdout
    assert "  line 11: (pick-up b)\n" in shown and "from where the plan stops: 8" in shown
    code, record = run_json("validate", BLOCKS, SUSSMAN, answer, "--answer", "-c", "--final-state")
    assert (code, record["valid_steps"], record["goals_met"]) == (1, 2, 1)
    assert "(on b c)" in record["final_state"] and "(holding a)" not in record["final_state"]


def test_the_best_value_from_a_state_counts_the_steps_before_it():
    task = planner.load(
        ROOT / "domains/deliveries.pddl", ROOT / "problems/deliveries-two-parcels.pddl"
    )
    best = task.solve(optimal=True)
    for steps in (2, len(best.plan)):
        assert task.validate(best.plan[:steps], optimal=True).remaining_cost == best.cost


def test_steps_may_be_data():
    assert TASK.validate([tuple(step[1:-1].split()) for step in RIGHT]).cost == 6
    assert TASK.validate(objects(RIGHT), answer=True).cost == 6
    with pytest.raises(TypeError, match="a tuple of words"):
        TASK.validate(objects(RIGHT))
