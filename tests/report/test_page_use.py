"""The pages as a reader uses them: scrolled, in the dark, by keyboard, and written again."""

import json
import re

import pytest

from tests.report.pages import bars, hostile_file, texts
from tests.support.commands import (
    BLOCKS,
    DELIVERIES,
    SUSSMAN,
    WORKSHOP,
    WORKSHOP_PLAN,
    run,
    write_task,
)
from tests.support.paths import ROOT

SHORTEST = "(unstack c a) (put-down c) (pick-up b) (stack b c) (pick-up a) (stack a b)"
IDLING = "(pick-up b) (put-down b) "


@pytest.fixture
def workshop(show, tmp_path):
    return show("validate", *WORKSHOP, hostile_file(tmp_path, WORKSHOP_PLAN))


def constrained(folder, domain, problem, constraint):
    text = f"{problem.read_text().rstrip()[:-1]} (:constraints {constraint}))"
    return write_task(folder, domain.read_text(), text)


def test_nothing_covers_the_controls_of_a_scrolled_page(workshop):
    covered = """() => {
      const covered = new Set();
      for (let y = 0; y < document.body.scrollHeight; y += 20) {
        scrollTo(0, y);
        for (const control of document.querySelectorAll("nav > :is(button, input)")) {
          const { x, y, width, height } = control.getBoundingClientRect();
          const onTop = document.elementFromPoint(x + width / 2, y + height / 2);
          if (onTop !== control) covered.add(control.id);
        }
      }
      return [scrollY > 200, ...covered];
    }"""
    for width in (1200, 420):
        workshop.set_viewport_size({"width": width, "height": 260})
        assert workshop.evaluate(covered) == [True]


def contrast(*colours):
    """The ratio of WCAG 2, for two colours in the form rgb(r, g, b)."""

    def luminance(colour):
        parts = [int(each) / 255 for each in re.findall(r"\d+", colour)]
        r, g, b = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts)
        return 0.2126 * r + 0.7152 * g + 0.0722 * b

    dark, light = sorted(map(luminance, colours))
    return (light + 0.05) / (dark + 0.05)


def test_the_critical_path_stands_out_and_its_key_shows_the_same_mark(workshop):
    styles = """(nodes, part) => nodes.map(node => getComputedStyle(node, part))
      .map(style => [style.borderTopColor, style.backgroundColor, style.color])"""
    for scheme in ("dark", "light"):
        workshop.emulate_media(color_scheme=scheme)
        marks = workshop.locator(".critical").evaluate_all(styles)
        [(_, ground, _)] = workshop.locator("body").evaluate_all(styles)
        assert len(marks) == 5
        for border, fill, text in marks:
            assert min(contrast(border, fill), contrast(border, ground), contrast(text, fill)) > 4.5
        [(sample, _, _)] = workshop.get_by_text("critical path").evaluate_all(styles, "::before")
        assert sample == marks[0][0] and "black" not in workshop.inner_text("#gantt-key")


@pytest.mark.parametrize(
    ("constraint", "heading", "fact"),
    [
        ("(always (not (holding b)))", "Step 3: (pick-up b)", "(holding b)"),
        ("(always (not (on a b)))", "Step 6: (stack a b)", "(on a b)"),
        ("(within 2 (on b c))", "Step 2: (put-down c)", "(ontable c)"),
        ("(always (clear a))", "The start", "(on c a)"),
    ],
    ids=["always", "last step", "deadline", "initial state"],
)
def test_a_broken_constraint_shows_the_state_that_breaks_it(
    show, tmp_path, constraint, heading, fact
):
    files = constrained(tmp_path, BLOCKS, SUSSMAN, constraint)
    page = show("validate", *files, hostile_file(tmp_path, SHORTEST))
    assert texts(page, "#action") == [heading] and fact in texts(page, "#state span")
    assert page.is_visible("#breach")
    page.keyboard.press("ArrowRight")
    if heading != "Step 6: (stack a b)":
        assert "is never reached" in page.inner_text("#action") and page.is_hidden("#breach")


@pytest.mark.parametrize(
    ("constraint", "time", "fact"),
    [
        ("(always (not (holding r1 leg)))", "6", "(holding r1 leg)"),
        ("(always (not (store-open)))", "4", "(store-open)"),
        ("(always (at r1 store))", "0", "(at r1 bench)"),
    ],
    ids=["step", "timed literal", "initial state"],
)
def test_a_broken_constraint_in_a_temporal_plan(show, tmp_path, constraint, time, fact):
    files = constrained(tmp_path, *WORKSHOP, constraint)
    page = show("validate", *files, hostile_file(tmp_path, WORKSHOP_PLAN))
    assert fact in texts(page, "#state span") and page.input_value("#time") == time
    assert page.is_visible("#breach")


def test_a_page_that_is_written_again_opens_at_its_own_fault(show, tmp_path):
    page = show("validate", BLOCKS, SUSSMAN, hostile_file(tmp_path, "(pick-up a)"))
    page.wait_for_url("**step=1")
    plan = hostile_file(tmp_path, "(unstack c a) (put-down c) (stack a b)")
    run("validate", BLOCKS, SUSSMAN, plan, "--html", tmp_path / "page.html")
    page.reload()
    assert page.inner_text("#action") == "Step 3 fails: (stack a b)"
    page.evaluate("location.hash = 'step=2'")
    page.wait_for_url("**#page=*&step=2")
    page.reload()
    assert page.inner_text("#action") == "Step 2: (put-down c)"


def test_the_repair_opens_at_its_first_change(show, tmp_path):
    plan = IDLING * 15 + SHORTEST.replace("(put-down c)", "")
    page = show("validate", BLOCKS, SUSSMAN, hostile_file(tmp_path, plan), "--repair")
    box, change = (page.locator(s).first.bounding_box() for s in ("#repair", "#repair .good"))
    assert box["y"] < change["y"] < box["y"] + box["height"] - change["height"]


def test_the_keyboard_scrolls_the_page_and_steps_in_the_list(show, tmp_path):
    page = show("validate", BLOCKS, SUSSMAN, hostile_file(tmp_path, IDLING * 10 + SHORTEST))
    page.set_viewport_size({"width": 900, "height": 300})
    page.evaluate("addEventListener('keydown', event => window.isTaken = event.defaultPrevented)")
    for key in ("End", "Home", "ArrowUp", "PageUp", "ArrowDown", "PageDown"):
        page.keyboard.press(key)
        assert not page.evaluate("isTaken")
    page.wait_for_function("() => scrollY > 0")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Shift+ArrowRight")
    assert page.inner_text("#position") == "11 of 26"
    page.locator("#steps .current").click()
    page.keyboard.press("ArrowDown")
    assert page.inner_text("#position") == "12 of 26"


def test_a_temporal_plan_shows_its_makespan_whatever_its_metric(show, tmp_path):
    domain, problem = (each.read_text() for each in WORKSHOP)
    files = write_task(tmp_path, domain, problem.replace("(total-time)", "(* 2 (total-time))"))
    page = show("validate", *files, hostile_file(tmp_path, WORKSHOP_PLAN))
    assert texts(page, "#verdict, #makespan") == ["Valid, cost 32", "Makespan 16"]


def test_the_start_and_the_end_of_a_step_show_its_invariant(workshop):
    for event in ("start", "end"):
        workshop.locator("#steps div", has_text=f"{event} (fetch r2 arm)").click()
        assert texts(workshop, "#needs div")[-2:] == [
            "\u2713 over all (at r2 store)end of step 2",
            "\u2713 over all (store-open)timed literal",
        ]


def test_temporal_steps_have_the_numbers_of_the_messages(show, tmp_path):
    plan = WORKSHOP_PLAN.replace("6.000: (move r1 store", "6.000: (move r1 bench")
    page = show("validate", *WORKSHOP, hostile_file(tmp_path, plan))
    assert "start of step 5, (move r1 bench bench)" in page.inner_text("#message")
    assert page.inner_text("#action") == "Start of step 5 fails at time 6: (move r1 bench bench)"
    assert texts(page, "#steps .current") == ["step 5  6: start (move r1 bench bench)"]
    page.evaluate("location.hash = 'step=3'")
    page.wait_for_url("**event=5")
    assert page.inner_text("#action") == "Start of step 3 at time 4: (fetch r1 leg)"


def test_the_chart_keeps_to_the_followed_object(workshop):
    workshop.fill("#follow", "leg")
    assert [title.split(":")[0] for title in bars(workshop, ".bar")] == ["Step 3", "Step 8"]
    assert texts(workshop, ".lane > b") == ["time", "r1", "(store-open)"]
    assert workshop.inner_text("#plan-heading") == "2 steps with leg"
    workshop.fill("#follow", "")
    assert len(bars(workshop, ".bar")) == 9


def test_the_plots_keep_to_the_followed_object(show, tmp_path):
    page = show("validate", *DELIVERIES, hostile_file(tmp_path, "(drive t1 depot mill)"))
    page.fill("#follow", "t1")
    assert [text.split(" = ")[0] for text in texts(page, "#fluents figcaption")] == ["(fuel t1)"]


def test_every_time_axis_of_a_report_has_several_ticks(tab, tmp_path):
    lines = (ROOT / "tests/report/format-1.jsonl").read_text().splitlines()
    header, *records = map(json.loads, lines)
    for record, seconds in zip(records, (0.11, 0.13, 0.23, 0.17), strict=True):
        record["wall_seconds"] = seconds
    (tmp_path / "results.jsonl").write_text(
        "".join(f"{json.dumps(each)}\n" for each in (header, *records))
    )
    run("bench", "--report-only", "--out", tmp_path)
    page, _ = tab
    page.goto((tmp_path / "report.html").as_uri())
    ticks = page.locator(".js-plotly-plot").evaluate_all(
        """plots => plots.flatMap(plot => ["x", "y"]
          .filter(axis => plot.layout[`${axis}axis`].title.text.includes("seconds"))
          .map(axis => plot.querySelectorAll(`.${axis}tick`).length))"""
    )
    assert len(ticks) == 4 and min(ticks) >= 3


def test_the_dependencies_are_drawn_and_lead_to_their_steps(workshop):
    workshop.click("#order-section summary")
    workshop.locator("#order g").nth(2).click()
    assert workshop.locator("#order g").count() == len(WORKSHOP_PLAN.splitlines())
    assert texts(workshop, "#order .current text")[0][2:] in workshop.text_content("#action")
    assert (
        workshop.locator("#order .near").count()
        >= 2
        <= workshop.locator("#order .protects").count()
    )
