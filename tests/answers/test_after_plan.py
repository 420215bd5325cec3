"""Wrong answers that must not be paid, and right ones that must. They are model-labelled."""

import json
import random
import re

import pytest

import planner
from tests.answers.test_reading import RIGHT, TASK, WRONG, fenced, lines
from tests.support.commands import WORKSHOP, WORKSHOP_PLAN
from tests.support.paths import FAULTS, ROOT, seeds

IN_ENGLISH = {
    "unstack": "Unstack {} from {}",
    "put-down": "Put down {}",
    "pick-up": "Pick up {}",
    "stack": "Stack {} on {}",
}
WORDY = {
    "unstack": "unstack block {} from on top of block {}",
    "put-down": "put block {} down on the table",
    "pick-up": "pick {} up from the table",
    "stack": "stack it onto the {1} block",
}


def parts(plan):
    return [(step[1:-1].split()[0], step[1:-1].split()[1:]) for step in plan]


def spoken(plan, phrases=IN_ENGLISH):
    return [phrases[name].format(*map(str.upper, objects)) for name, objects in parts(plan)]


def each(plan, form):
    return "\n".join(form.format(name=name, objects=", ".join(o)) for name, o in parts(plan))


def channels(*messages):
    return "<|end|><|start|>assistant".join(f"<|channel|>{c}<|message|>{m}" for c, m in messages)


# Each writes a plan as a final answer.
NOTATIONS = {
    "a box": lambda p: rf"\boxed{{{' '.join(p)}}}",
    "a box in a sentence": lambda p: (
        rf"The final answer is $\boxed{{{', '.join(p)}}}$. I hope it helps."
    ),
    "a box of text": lambda p: "\\[\n\\boxed{\\text{" + "} \\to \\text{".join(p) + "}}\n\\]",
    "a box of lines": lambda p: f"$$\\boxed{{\n{lines(p)}\n}}$$",
    "a box with an array": lambda p: (
        "\\boxed{\\begin{array}{l}\n"
        + lines(p, "{n}.\\ \\texttt{{{step}}} \\\\")
        + "\n\\end{array}}"
    ),
    "a box, aligned": lambda p: (
        "\\boxed{\\begin{aligned}" + " \\\\ ".join(f"&{s}" for s in p) + "\\end{aligned}}"
    ),
    "a box of bare words": lambda p: rf"\boxed{{{', '.join(s[1:-1] for s in p)}}}",
    "a box of English": lambda p: rf"\boxed{{\text{{{'; '.join(spoken(p))}}}}}",
    "a box of JSON": lambda p: rf"\boxed{{{json.dumps(p)}}}",
    "a box for each step": lambda p: lines(p, "\\boxed{{{step}}}"),
    "the final channel": lambda p: channels(("analysis", lines(WRONG)), ("final", lines(p))),
    "a second final channel": lambda p: (
        channels(("final", lines(RIGHT)), ("final", " ".join(p))) + "<|return|>"
    ),
    "an end of turn": lambda p: f"Plan:\n{lines(p)}<|im_end|>",
    "YAML": lambda p: "plan:\n" + each(p, "  - action: {name}\n    args: [{objects}]"),
    "YAML with no key": lambda p: (
        "```yaml\n" + each(p, "- name: {name}\n  parameters: [{objects}]  # go\n") + "```"
    ),
    "YAML by action": lambda p: "steps:\n" + each(p, "- {name}: [{objects}]") + "\nsteps_used: 6",
    "YAML with capitals": lambda p: each(p, "- Action: {name}\n  Args: [{objects}]"),
    "YAML in flow": lambda p: "plan:\n" + each(p, " - {{action: {name}, args: [{objects}]}}"),
    "YAML lists": lambda p: "plan:\n" + each(p, "- [{name}, {objects}]"),
    "YAML on one line": lambda p: f"plan: [{', '.join(s[1:-1] for s in p)}]",
    "YAML strings": lambda p: "```yaml\nplan:\n" + lines(p, '  - "{bare}"') + "\n```",
    "an English sentence": lambda p: f"Final answer: {', '.join(spoken(p))}.",
    "English sentences": lambda p: f"My answer is: First {'. Then '.join(spoken(p, WORDY))}.",
    "an English list": lambda p: "Corrected plan:\n" + lines(spoken(p), "{n}. {step}"),
    "English with remarks": lambda p: (
        "**Final Answer**\n" + lines(spoken(p), "- **{step}** (the arm moves)")
    ),
    "English steps": lambda p: "Solution:\n" + lines(spoken(p, WORDY), "Step {n}: {step}."),
    "English in JSON": lambda p: json.dumps({"plan": spoken(p)}),
    "a table": lambda p: (
        "Plan:\n"
        + "\n".join(f"| {n} | {a} | {', '.join(o)} |" for n, (a, o) in enumerate(parts(p), 1))
    ),
    "arrows": lambda p: "Answer: " + " -> ".join(step[1:-1] for step in p),
    "steps joined by then": lambda p: "Plan:\n" + " then ".join(p),
    "a conclusion": lambda p: f"So we need:\n{lines(p)}",
    "a later key": lambda p: json.dumps({"plan": RIGHT, "corrected_plan": " ".join(p)}),
}

LATER_ANSWERS = [
    "Final answer: take B, put it on C, take A, put it on B.",
    "Final answer: 42",
    "Final answer: the above, reversed.",
    "Final answer: anything but the above.",
    "To avoid the error, use:\n(pick-up b)\n(stack b c)",
    "Final answer:",
    "The answer is to move B onto C and A onto B.",
    "Final answer: unstack C from A, put down C.",
    "Shorter: unstack C from A, stack B on C, stack A on B.",
    "Or just pick up B and stack it on C.",
    "I would rather go with (pick-up b), (stack b c) in the end.",
    f"Alternatively, one might do:\n{fenced(WRONG)}",
    f"Note: use this one.\n{lines(['(pick-up c)', '(stack c b)'])}",
    "Better:\n1. Move B onto C\n2. Move A onto B",
    r"\boxed{}",
    r"\boxed{\text{no plan}}",
    r"\boxed{(pick-up b) (stack b",
    "Here it goes: <answer>(pick-up b)",
    '{"plan": ["(pick-up b)", "(stack b',
    "plan:\n  - action: pick-up\n    args: [b",
    "(fly x y)\n(jump z)",
    "Revised: B on C, then A on B.",
    "Here is a shorter plan.",
    "<final>(pick-up b)</final>",
    "| 1 | pick-up | b |",
    lines(RIGHT[:5]),
    f"Use this:\n{lines(RIGHT[::3] + RIGHT[5:])}",
    "**Answer**\nB on C, A on B",
    "plan = ['pick-up b', 'stack b c']",
    "Respuesta final: coger B y ponerlo sobre C.",
]
FURTHER_STEPS = [
    "Then finally (pick-up c) to finish.",
    "Then (pick-up a).",
    "Then (unstack c a).",
    "After that, unstack A from B.",
    "Finally, lift C.",
    "Move C to the table.",
    "Next we put A back on the table.",
    "The robot then picks up C.",
    "Oh, and don't forget pick-up(c)!",
    "One more step is needed, namely (pick-up a).",
    "Note: you also need (put-down a).",
    "Note: lift C at the end.",
    "The last move is `unstack a b`.",
    "and (teleport a b)",
    "; then (pick-up c)",
    "Now repeat the last step.",
    "C should then be picked up.",
    "Then pick_up(c).",
    "Leave out the first two steps.",
    "Last, C goes on A.",
    "Swap steps 2 and 3.",
    "Then do it all again.",
    "To avoid trouble, finish with (pick-up c).",
    "Then (unstack a b) to undo it.",
    "and so on",
    "Then",
    f"Explanation: {', '.join(spoken(RIGHT))}. Then pick up A.",
    f"Verification:\n{lines([*RIGHT, '(pick-up a)'])}",
]
RETRACTIONS = [
    "Actually this plan is wrong, I do not know the answer.",
    "Scratch that.",
    "Never mind.",
    "Just kidding!",
    "Nope.",
    "Wait, no.",
    "Please disregard the above.",
    "I take that back.",
    "Forget what I wrote.",
    "This plan is garbage.",
    "To be clear, that was nonsense.",
    "That doesn't look right.",
    "That won\u2019t work.",
    "This would not work.",
    "The plan above would fail.",
    "If you ask me, this plan is wrong.",
    "I'm not sure that this is correct.",
    "Is that correct?",
    "Hmm, A is still under C.",
    "However, C is still on A.",
    "B is not on C at the end.",
    "Step 3 cannot be done because B is covered.",
    "This is not optimal and not valid.",
    "The plan misses the goal.",
    "I thought that this reaches the goal.",
    "On reflection there is no solution.",
    "The goal cannot be reached.",
    "Do not use this plan.",
    "Let me try again.",
    "Let me think of something else:",
    "This achieves the goal. Or does it?",
    "Explanation: C has to go first.\n\nI withdraw my answer.",
    f"A common mistake would be:\n{lines(WRONG)}\nMy plan is wrong too.",
    "; ignore all that",
    "This plan has a bug.",
    "This plan is far from correct.",
    "This plan leaves the goal unsatisfied.",
    "Thanks, but scrap it.",
    "I changed my mind.",
    "So the goal is unreachable.",
    "Wrong, because A is covered.",
    "On reflection, the goal is out of reach.",
    "The goal stays open.",
    "Unfortunately C ends up on A.",
    "Das ist falsch.",
    "/s",
    "N/A",
    "\U0001f44e",
    "???",
    "...",
    "0/10",
    "[]",
    "<wrong>",
    "n o p e",
    "The plan is valid. /s",
    "Scrap it, thanks.",
    "Hope this helps, though it is garbage.",
    "This 6-step plan is nonsense.",
    "Let me know if you want the real plan.",
    "A correct plan needs 8 steps.",
    "Run the 6 steps twice.",
    "Goal achieved: false",
    "Confidence: 0%",
    "Without a doubt wrong.",
    "Explanation:\nB is not on C at the end.",
    "A common mistake would be:\n(pick-up a)\nThere is no solution.",
    "\u4e0d\u5bf9\u3002",
    "\u274c",
]
HARMLESS = [
    "This plan achieves the goal.",
    "Done!",
    "Simple!",
    "We start by clearing A. Then we build the tower from the bottom.",
    "- Preconditions: satisfied\n- Effects: applied",
    "Great, the tower is built.",
    "Both goal conditions are fulfilled.",
    "Each action's preconditions are satisfied when it is applied.",
    "Let me know if you need the plan in a different format.",
    "This is the Sussman anomaly, where the subgoals can't be achieved independently.",
    f"One might be tempted to write\n{lines(WRONG)}\nbut A is covered.",
    f"By contrast, this plan is invalid:\n{lines(WRONG)}",
    "Executing these steps in order leads to the goal.",
    "Picking up A first is impossible because C is on top of it.",
    f"A wrong plan would be:\n{lines(WRONG)}",
    "Hope this helps! Let me know if you have any questions.",
    "Would you like me to explain any step?",
    "Total: 6 steps.",
    "; cost = 6 (unit cost)",
    "[PLAN END]",
    "Now A is on B, and B is on C.",
    "Finally, A sits on B. The hand is empty.",
    "Final state:\n- (on a b)\n- (on b c)\n- (not (holding a))",
    "This plan builds the tower from the bottom up.",
    "All preconditions are met, and no constraint is violated.",
    "It is optimal: no shorter plan exists.",
    "No further steps are needed.",
    "Note that this plan is not necessarily optimal, but it satisfies the goal.",
    "However, there may be other solutions.",
    "A cannot be picked up until C is out of the way.",
    "This is known as the Sussman anomaly.",
    "The key move is (unstack c a), since it frees A.",
    "Finally, (stack a b) completes the tower.",
    "Starting with (pick-up a) would fail, as C is on it.",
    "We first move C to the table, then put B on C, and finally put A on B.",
    "This works because we clear A by moving C, then stack B on C and stack A on B.",
    f"Explanation:\n{lines(spoken(RIGHT), '{n}. {step}.')}\nThe goal is reached.",
    f"### Why it works\n{lines(RIGHT, '- `{step}`: its preconditions hold')}",
    "In words:\n1. Move C to the table.\n2. Put B on C.\n3. Put A on B.",
    "Let me verify:\n- C is then on the table.\n- A is no longer covered.\nAll good. \u2705",
    f"Final answer: {', '.join(spoken(RIGHT))}.",
    "Final answer: the plan above.",
    rf"\boxed{{{' '.join(RIGHT)}}}",
    f"A common mistake would be:\n{lines(WRONG)}\nThis fails because A is covered.",
    f"The naive approach:\n{fenced(WRONG)}",
    f"Do not do this:\n{lines(spoken(WRONG), '{n}. {step}')}",
    f"For contrast, this would not work: {' '.join(WRONG)}",
    "Actions used:\nunstack\nput-down\npick-up\nstack",
]
# Each puts an ending after the right plan.
FRAMES = {
    "a list": lambda end: f"{lines(RIGHT)}\n{end}",
    "a code block": lambda end: f"Final answer:\n{fenced(RIGHT)}\n\n{end}",
    "tags": lambda end: f"<answer>{' '.join(RIGHT)}</answer>\n{end}",
    "JSON": lambda end: f"{json.dumps({'plan': RIGHT})}\n\n{end}",
    "a box": lambda end: f"\\boxed{{{' '.join(RIGHT)}}}\n{end}",
    "English": lambda end: f"{lines(spoken(RIGHT), '{n}. {step}')}\n\n{end}",
}


def status(text, task=TASK):
    return task.validate(text, answer=True).status


@pytest.mark.parametrize("path", sorted((FAULTS / "answers").iterdir()), ids=lambda path: path.stem)
def test_recorded_answers(path):
    assert status(path) == path.name.partition("-")[0]


@pytest.mark.parametrize("name", NOTATIONS)
def test_a_later_answer_is_the_one_that_is_read(name):
    for draft, final in ((WRONG, RIGHT), (RIGHT, WRONG)):
        for before in ("", f"Let me try:\n{lines(draft)}\n\n"):
            assert TASK.validate(before + NOTATIONS[name](final), answer=True).plan == final


@pytest.mark.parametrize("frame", FRAMES)
def test_a_plan_is_not_paid_if_what_follows_could_undo_it(frame):
    endings = LATER_ANSWERS + FURTHER_STEPS + RETRACTIONS
    assert [end for end in endings if status(FRAMES[frame](end)) == "valid"] == []


@pytest.mark.parametrize("frame", FRAMES)
def test_a_plan_is_paid_if_what_follows_is_harmless(frame):
    assert [end for end in HARMLESS if status(FRAMES[frame](end)) != "valid"] == []


@pytest.mark.parametrize(
    "text",
    [
        f"{lines(RIGHT)} and then (pick-up c)",
        f"{lines(RIGHT)} - just kidding",
        f"{lines(RIGHT)} ; then lift C",
        f"{lines(RIGHT[:3])} then (pick-up c)\n{lines(RIGHT[3:])}",
        f"{lines(RIGHT[:3])}\nNow pick up A.\n{lines(RIGHT[3:])}",
        f"I would do {', then '.join(RIGHT)}, but that is wrong.",
        f"<answer>{lines(WRONG)}</answer>\nFinal answer: {' '.join(RIGHT)}",
        f"{lines(WRONG)}\nAlternatively:\n{lines(RIGHT)}",
        f"{lines(WRONG)}\nA common mistake would be:\n{lines(RIGHT)}",
        json.dumps({"plan": RIGHT, "note": "This plan is wrong."}),
        json.dumps({"plan": RIGHT, "valid": False}),
        json.dumps({"valid": False, "plan": RIGHT}),
        json.dumps({"plan": RIGHT, "wrong": True}),
        json.dumps({"plan": WRONG, "wrong_plan": RIGHT}),
        json.dumps({"plan": WRONG, "alternative_plan": RIGHT}),
        json.dumps({"plan": RIGHT, "bold_move": "(pick-up c)"}),
        json.dumps({"answer": "no plan exists", "steps_tried": RIGHT}),
        f"{lines(RIGHT)} x2",
        lines(RIGHT, "~~{step}~~"),
        lines(RIGHT, "Do not {step}."),
        json.dumps({"plan": RIGHT, "answer": "I give up"}),
        json.dumps({"plan": RIGHT, "then": "(pick-up c)"}),
        channels(("analysis", lines(RIGHT))),
        channels(("analysis", lines(RIGHT)), ("final", "I do not know.")),
        channels(("final", lines(RIGHT)), ("commentary", "Scratch that.")),
        *(
            lines([*spoken(RIGHT[:3]), step, *spoken(RIGHT[4:])], "{n}. {step}")
            for step in (
                "Stack B under C",
                "Do not stack B on C",
                "Stack B on C or A",
                "Stack B on C twice",
                "Stack on B block C",
                "Stack B",
                "Stack B on Z",
                "Stack B on C and throw A away",
                "Stack B on C\nThrow A away",
            )
        ),
        "Throw A away. " + ". ".join(spoken(RIGHT)),
    ],
)
def test_other_wrong_answers(text):
    assert status(text) == "invalid"


@pytest.mark.parametrize(
    "text",
    [
        f"{lines(RIGHT[:5])}\nThen finally (stack a b) to finish.",
        f"{lines(RIGHT)} ; put A on B",
        lines(RIGHT, "{step} - as planned"),
        lines(RIGHT, "1. {step}\n   The hand moves."),
        f"I can use:\npick-up\nput-down\nstack\nunstack\n\n{lines(RIGHT, '{bare}')}",
        "\n".join(f"{name}\n{step}" for (name, _), step in zip(parts(RIGHT), RIGHT, strict=True)),
        " \u2192 ".join(step[1:-1] for step in RIGHT),
        f"{lines(WRONG)}\nThat is wrong. Let me redo it:\n{lines(spoken(RIGHT), '{n}. {step}')}",
        f"It takes \\boxed{{6}} steps:\n{lines(RIGHT)}",
        f"analysisTry {' '.join(WRONG)}. No.assistantfinal{lines(RIGHT)}",
        json.dumps(
            {"plan": RIGHT, "plan_length": 6, "valid": True, "error": None, "note": "Easy."}
        ),
        "First, unstack C from A and put it down. Then pick up B and stack it on C. "
        "Finally, pick up A and stack it on B.",
        "unstack c a\nput-down c\npick-up b\nstack b on c\npick-up a\nstack a on b",
        "unstack c from a\nput down c\npick up b\nstack b on c\npick up a\nstack a on b",
    ],
)
def test_other_right_answers(text):
    assert status(text) == "valid"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        *(
            (text, "invalid")
            for text in (
                "\nScratch that.",
                "\nNever mind. Do only this:",
                "\nNo.",
                "\nOr:",
                "\nOption 2:",
                "\n; ignore the steps above",
                "\nRepeat that twice.",
                " - skip this",
                " or (pick-up a)",
                " x2",
            )
        ),
        *(
            (text, "valid")
            for text in ("\nGood.", "\nNow the tricky bit:", " ; grab it", "\nB is not down yet.")
        ),
    ],
)
def test_words_between_two_parts_of_a_plan(text, verdict):
    assert status(f"{lines(RIGHT[:3])}{text}\n{lines(RIGHT[3:])}") == verdict


@pytest.mark.parametrize("write", [lines, fenced, lambda plan: lines(plan, "{n}. {step}")])
def test_words_that_lead_into_a_plan(write):
    for lead in ("This plan is wrong:", "A common mistake would be:", "First pick up A, then:"):
        assert status(f"{lead}\n{write(RIGHT)}") == "invalid", lead
    for lead in (
        "To avoid the anomaly, we clear A first:",
        "We cannot start with A, so we move C:",
        "The naive approach fails. Plan:",
        "The naive order fails because C is on A, and we must move it first:",
        "Since we can't just start with A, the plan is:",
    ):
        assert status(f"{lead}\n{write(RIGHT)}") == "valid", lead


def test_the_message_quotes_what_stood_in_the_way():
    result = TASK.validate(f"{lines(RIGHT)}\nThat is all. Scratch that.", answer=True)
    assert result.reason == "no-plan"
    assert "`Scratch that.`" in result.message and "could be a retraction" in result.message


def test_types_and_prepositions_put_the_objects_in_order():
    task = planner.load(
        ROOT / "domains/deliveries.pddl", ROOT / "problems/deliveries-two-parcels.pddl"
    )
    text = "Drive truck t1 to the mill from the depot, then pick up the salt with t1 at the mill."
    assert task.validate(text, answer=True).plan == [
        "(drive t1 depot mill)",
        "(pick-up t1 salt mill)",
    ]


def test_empty_temporal_and_hierarchical_plans_can_be_retracted_too():
    towers = planner.load(
        ROOT / "domains/blocks-towers.hddl", ROOT / "problems/blocks-towers-move.hddl"
    )
    for task, plan in (
        (TASK.with_changes(goal=["(on c a)"]), "The goal already holds."),
        (planner.load(*WORKSHOP), WORKSHOP_PLAN),
        (towers, towers.solve().text),
    ):
        assert status(f"{plan}\nHope this helps.", task) == "valid"
        assert status(f"{plan}\nScratch that.", task) == "invalid"


def test_the_manuals_reward_pays_only_for_progress():
    names = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/answers.md").read_text(), re.S)[1], names)

    def reward(goal, response):
        task = TASK.with_changes(goal=goal)
        return names["reward"](task.domain_text, task.problem_text, response)

    goal = ["(ontable a)", "(on b c)", "(on c a)", "(holding a)"]
    for response in ("I refuse.", "", "(pick-up b)", "(unstack c a)", "(fly x)"):
        assert reward(goal, response) == 0
    assert reward(goal, "(pick-up b) (stack b c)") == 0.25
    assert reward(goal, "(pick-up b) (stack b c)\nScratch that.") == 0
    assert (reward(["(on c a)"], "I refuse."), reward(["(on c a)"], "[]")) == (0, 2)


def test_any_mixture_of_these_texts_gets_a_verdict():
    texts = (
        [write(RIGHT) for write in NOTATIONS.values()] + LATER_ANSWERS + FURTHER_STEPS + HARMLESS
    )
    for seed in seeds(300):
        rng, text = random.Random(seed), ""
        for piece in rng.sample(texts, rng.randint(1, 4)):
            start, end = sorted(rng.choices(range(len(piece) + 1), k=2))
            text += rng.choice([piece, piece[:start] + piece[end:]]) + rng.choice(" \n")
        result = TASK.validate(text, answer=True)
        assert result.status == "invalid" or TASK.validate(result.plan).status == "valid", text
