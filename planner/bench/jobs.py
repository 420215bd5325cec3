"""One run: a process in a folder of its own, whose plan then goes through the checker."""

import re
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from planner.bench.configurations import FAST_DOWNWARD, OURS, PYPERPLAN, Configuration
from planner.bench.outputs import Claim, read_claim
from planner.bench.records import Limits, Record, this_machine
from planner.bench.search_path import path_for_peers
from planner.model.definitions import Problem
from planner.parsing.reader import read_problem
from planner.parsing.text import read_source
from planner.support.budget import Budget
from planner.support.diagnostics import InputError
from planner.support.posix.processes import supervised
from planner.validation.checker import Checker

_FILES = {"domain": "domain.pddl", "problem": "problem.pddl", "plan": "sas_plan"}
_PLANS = ["sas_plan", "sas_plan.[0-9]*", "problem.pddl.soln"]
_LOG_TAIL_BYTES = 1 << 24
_MESSAGE_LENGTH = 500


@dataclass(frozen=True)
class Job:
    """All that a run needs, so that it can be sent to a machine that shares no files with ours.

    `record` names the run, and is filled in by it. `files` are the domain and the problem, or
    nothing if they could not be read, and then the record is already complete.
    """

    record: Record
    configuration: Configuration
    limits: Limits
    files: tuple[bytes, ...]


def execute(job: Job) -> Record:
    record = replace(job.record, machine=this_machine())
    if not job.files:
        return record
    with tempfile.TemporaryDirectory(prefix="planner-run-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        paths = folder / _FILES["domain"], folder / _FILES["problem"]
        for path, content in zip(paths, job.files, strict=True):
            path.write_bytes(content)
        try:
            problem, _ = read_problem(*paths, Budget())
        except InputError as error:
            message = str(error).splitlines()[0].removeprefix(f"{folder}/")
            return replace(record, outcome=error.status, message=message)
        maximises = problem.metric is not None and problem.metric.maximises
        record = replace(record, objects=len(problem.objects), maximises=maximises)
        order = {"command": _command(job), "plans": _PLANS, **job.limits._asdict()}
        measured = supervised(order, folder, path_for_peers(folder / ".path"))
        return _judge(job, record, problem, folder, measured)


def _command(job: Job) -> list[str]:
    configuration = job.configuration
    arguments = list(configuration.arguments)
    if configuration.program == OURS:
        limit = ["--memory-limit", f"{job.limits.bytes / 1024:f}K"]
        arguments = [*limit, *arguments, "--json", "--plan-file", "{plan}", "{domain}", "{problem}"]
    filled = [re.sub(r"\{(domain|problem|plan)\}", lambda m: _FILES[m[1]], a) for a in arguments]
    return [*configuration.locate(), *filled]


def _judge(
    job: Job, record: Record, problem: Problem, folder: Path, measured: dict[str, Any]
) -> Record:
    if "error" in measured:
        return replace(record, outcome="crash", message=measured["error"])
    stopped_by, plans = measured.pop("stopped_by"), measured.pop("plans")
    output, errors = _tail(folder / "stdout.log"), _tail(folder / "stderr.log")
    claim = read_claim(job.configuration.program, measured["exit_code"], output)
    outcome = stopped_by or claim.outcome
    message = "" if stopped_by else (errors or output).strip()[-_MESSAGE_LENGTH:]
    record = replace(record, outcome=outcome, message=message, stats=claim.stats, **measured)

    files = _best_first(job, [folder / name for name in plans], was_stopped=bool(stopped_by))
    checker = Checker(problem)
    if not files:
        prints_plan = _prints_its_plan(job.configuration) and outcome == "gave-up"
        return _with_plan(record, checker, output, claim, False) if prints_plan else record
    judged = record
    for file in files:  # the limit may have cut the newest short
        judged = _with_plan(record, checker, file, claim, bool(stopped_by))
        if judged is not record or not stopped_by:
            break
    return judged


def _with_plan(
    record: Record, checker: Checker, plan: Path | str, claim: Claim, was_stopped: bool
) -> Record:
    """Adds the verdict on a plan, which is a file or the program's output, to the record.

    If it is no plan, the record stays as it is.
    """
    try:
        steps = checker.read(read_source(plan, "plan"))
        verdict, length = checker.check(steps, Budget()), len(steps.steps)
    except InputError as error:
        if was_stopped or (isinstance(plan, str) and "(" not in plan):
            return record
        first = next(each for each in error.diagnostics if each.severity == "error")
        message = f"plan:{first.line}:{first.column}: error: {first.message}"
        return replace(record, outcome="invalid-plan", message=message)
    if verdict.cost is None:
        if length == 0 and (isinstance(plan, str) or record.outcome != "gave-up"):
            return record
        return replace(record, outcome="invalid-plan", message=verdict.message)
    return replace(
        record,
        outcome="solved",
        message="",
        cost=verdict.cost,
        length=length,
        optimal=claim.optimal,
    )


def _prints_its_plan(configuration: Configuration) -> bool:
    is_known = configuration.program in (OURS, FAST_DOWNWARD, PYPERPLAN)
    return not is_known and "{plan}" not in configuration.command


def _best_first(job: Job, plans: list[Path], was_stopped: bool) -> list[Path]:
    """Puts the plan files in order, the best first.

    An anytime planner numbers ever better plans, and we number a list from its cheapest. Fast
    Downward ends each plan with a comment.
    """
    plans = [plan for plan in plans if plan.is_file()]
    if was_stopped and job.configuration.program == FAST_DOWNWARD:
        plans = [plan for plan in plans if "; cost" in _tail(plan)]
    is_anytime = job.configuration.program != OURS
    return sorted(plans, key=lambda plan: (len(plan.name), plan.name), reverse=is_anytime)


def _tail(path: Path) -> str:
    try:
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - _LOG_TAIL_BYTES))
            return file.read().decode(errors="replace")
    except OSError:
        return ""
