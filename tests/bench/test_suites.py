"""Reading suites, finding peers, and reading what they print."""

import pytest

from planner.bench.configurations import Configuration
from planner.bench.errors import BenchError
from planner.bench.outputs import read_claim
from planner.bench.suites import read_suites
from tests.support.paths import DATA, FAULTS, needs_data, table


@needs_data
def test_competition_folders_pair_files_as_the_tables_do():
    found = {task.problem_file: task.domain_file for task in read_suites([DATA / "ipc"], None)}
    for suite in ("small", "agile", "optimal", "blocks-2023"):
        for row in table(f"suites/{suite}.tsv"):
            assert found[DATA / row["problem"]] == DATA / row["domain"]


@pytest.mark.parametrize(
    "pairs",
    [
        {"p10.pddl": "p10-domain.pddl", "p1-x.pddl": "p1-domain.pddl"},
        {"instances/instance-1.pddl": "domains/domain-1.pddl"},
        {"testing/easy/p01.pddl": "domain.pddl"},
        {"one.PDDL": "gripper.pddl", "the-domain-of-art.pddl": "gripper.pddl"},
    ],
)
def test_folder_layouts(tmp_path, pairs):
    for problem, domain in pairs.items():
        for name, kind in ((problem, "problem"), (domain, "domain")):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"; (define (domain no)\n(DEFINE ({kind} x))")
    found = {task.problem_file: task.domain_file for task in read_suites([tmp_path], None)}
    assert found == {tmp_path / problem: tmp_path / domain for problem, domain in pairs.items()}


@pytest.mark.parametrize(
    "text",
    [
        "domain\tproblem\tbest_known\nd.pddl\tin/p.pddl\t7\n",
        '\ufeff"Domain","Problem",best_known\r\n\r\n"d.pddl", in/p.pddl ,7\r\n,,\r\n',
        "Domain,Problem,Best known\nd.pddl,in/p.pddl,7.0E+00",
        "My suite\n\nbest_known;problem;domain\n7;in\\p.pddl;d.pddl",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "p.pddl").touch()
    (tmp_path / "suite.csv").write_bytes(text.encode())
    (task,) = read_suites([tmp_path / "suite.csv"] * 2, None)
    assert (task.name, task.domain_file, task.reference_cost) == (
        "in/p.pddl",
        tmp_path / "d.pddl",
        7,
    )


def test_a_table_that_finds_no_problem_points_to_root(tmp_path):
    (tmp_path / "suite.tsv").write_text("domain\tproblem\nd.pddl\tp.pddl\n")
    with pytest.raises(BenchError, match="--root"):
        read_suites([tmp_path / "suite.tsv"], None)


def test_fast_downward_is_found_inside_its_package(tmp_path):
    driver = tmp_path / "lib/python3.11/site-packages/up_fast_downward/downward/fast-downward.py"
    driver.parent.mkdir(parents=True)
    driver.touch()
    configuration = Configuration.peer("seq-opt-lmcut", tmp_path)
    assert configuration.locate() == [str(tmp_path / "bin" / "python"), str(driver)]


def test_a_template_is_words_and_not_shell():
    configuration = Configuration.peer("x=run '{domain} a' $(date) ; {problem}", None)
    assert configuration.arguments == ("{domain} a", "$(date)", ";", "{problem}")


def test_fast_downward_exit_codes_and_statistics():
    output = "[t=0.1s] Expanded 12 state(s).\n[t=0.1s] Search time: 0.25s\n"
    assert read_claim("fast-downward", 11, output)[:2] == (
        "unsolvable",
        {"expanded": 12, "search_seconds": 0.25},
    )
    assert read_claim("fast-downward", 32, "").outcome == "crash"


def references(folder, text):
    (folder / "p.pddl").touch()
    (folder / "suite.csv").write_text(text)
    return [(each.name, each.reference_cost) for each in read_suites([folder / "suite.csv"], None)]


def test_a_decimal_comma():
    (task,) = read_suites([FAULTS / "suite-comma" / "s.csv"], None)
    assert task.reference_cost == 2.5


@pytest.mark.parametrize(
    ("delimiter", "cells", "costs"),
    [
        (",", ['"2,5"', "-3", "+4", "n/a", "-", ""], [2.5, -3, 4, None, None, None]),
        (";", ["1,250", "0,5"], [1.25, 0.5]),
        (";", ["1.250", ".5"], [1.25, 0.5]),
        ("\t", ["1.250"], [1.25]),
    ],
)
def test_reference_costs(tmp_path, delimiter, cells, costs):
    rows = [f"d{number}.pddl|p.pddl|{cell}" for number, cell in enumerate(cells)]
    text = "\n".join(["domain|problem|Optimal-cost", *rows]).replace("|", delimiter)
    assert [cost for _, cost in references(tmp_path, text)] == costs


@pytest.mark.parametrize(
    ("delimiter", "cell", "words"),
    [
        (";", "1,250", "write 1250 or 1.2500"),
        (";", "1.250", "two ways"),
        ("\t", "1,250", "two ways"),
        (",", "2,5", "more cells"),
        *((";", cell, "not a plain number") for cell in ("1 250", "12*", "1,250.5", "1e999")),
    ],
)
def test_a_reference_cost_is_never_dropped_or_guessed(tmp_path, delimiter, cell, words):
    text = f"domain|problem|best_known\n\nd.pddl|p.pddl|{cell}".replace("|", delimiter)
    with pytest.raises(BenchError, match=f"line 3: .*{words}"):
        references(tmp_path, text)


@pytest.mark.parametrize(
    "row",
    ["Total;;7", ";Summe;1.007", "TOTAL;1 task;7", "d.pddl;Subtotal;7", "Mean;all;7", "A note"],
)
def test_a_sum_is_no_task_but_a_missing_file_is(tmp_path, row):
    text = f"domain;problem;best_known\nd.pddl;p.pddl;7\n{row}\nd.pddl;total.pddl\nd;p01"
    assert references(tmp_path, text) == [("p.pddl", 7), ("total.pddl", None), ("p01", None)]


def test_a_task_that_is_listed_twice_keeps_its_reference_cost(tmp_path):
    text = "domain;problem;best_known\nd.pddl;p.pddl;\nd.pddl;p.pddl;7"
    assert references(tmp_path, text) == [("p.pddl", 7)]
