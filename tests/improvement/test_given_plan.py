"""`--first`, and `--from` with the user's own plan."""

import pytest

import planner
from tests.support.commands import run, write_task
from tests.support.operations import shop, shortest_trip, trip

TOUR = trip(0, 12, "one step")
IN_ORDER = [f"(go p{n} p{(n + 1) % 12})" for n in range(12)]


def test_a_poor_plan_is_improved_with_no_search_for_another():
    task = planner.load(*TOUR)
    results = list(task.plans(start_from=IN_ORDER, anytime=False))
    assert results[-1].cost <= 1.05 * shortest_trip(0, 12, 0) < task.validate(IN_ORDER).cost
    assert next(task.plans(start_from=IN_ORDER)).plan == IN_ORDER


def test_a_file_can_be_improved_in_place(tmp_path):
    files, path = write_task(tmp_path, *TOUR), tmp_path / "plan.txt"
    path.write_bytes("\r\n".join(IN_ORDER).upper().encode("utf-8-sig"))
    assert run("plan", *files, "--from", path, "--plan-file", path).exit_code == 0
    assert planner.validate(*TOUR, path).cost < planner.validate(*TOUR, IN_ORDER).cost


def test_an_invalid_plan_is_refused_at_its_line_and_left_alone(tmp_path):
    files, path = write_task(tmp_path, *TOUR), tmp_path / "plan.txt"
    path.write_text(text := "\n".join(IN_ORDER[:2] + IN_ORDER[3:]))
    result = run("plan", *files, "--from", path, "--plan-file", path)
    assert result.exit_code == 31 and "plan.txt:3" in result.stderr and "(at p3)" in result.stderr
    assert path.read_text() == text
    assert run("plan", *files, "--from", tmp_path / "absent").exit_code == 31


def test_a_good_schedule_is_kept_although_its_gaps_are_smaller_than_ours():
    task = planner.load(*shop(0, 1, 2, "idle"))
    first = task.solve(first=True)
    one, other = first.durations
    given = [f"0: {first.plan[0]} [{one}]", f"{one}.0001: {first.plan[1]} [{other}]"]
    assert task.solve(start_from=given).cost == task.validate(given).cost < first.cost


@pytest.mark.parametrize(
    "option", ["--optimal", "--parallel", "--top-k=2", "--first", "--search=bfs"]
)
def test_what_does_not_go_with_a_plan_to_start_from(option, tmp_path):
    result = run("plan", *write_task(tmp_path, *TOUR), "--from", tmp_path / "plan", option)
    assert result.exit_code == 2 and "does not go with" in result.stderr


@pytest.mark.parametrize("option", ["optimal", "anytime", "parallel"])
def test_what_does_not_go_with_first(option):
    with pytest.raises(ValueError, match=f"first does not go with {option}"):
        planner.solve(*TOUR, first=True, **{option: True})
