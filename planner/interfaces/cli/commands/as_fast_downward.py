"""The program behind the shim `fast-downward.py`.

Downward Lab takes any standard error for a failure, so only bad input and bugs are reported there.
"""

import sys
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from planner.interfaces.cli.command import Command, on_first_signal
from planner.interfaces.cli.downward.arguments import BadUsage, limit_of, parsed
from planner.interfaces.cli.downward.log import (
    limit_lines,
    plan_lines,
    statistics_lines,
    translator_lines,
    verdict_lines,
)
from planner.interfaces.cli.downward.searches import (
    ALIASES,
    OPTIMAL_PORTFOLIOS,
    Unsupported,
    search_of,
)
from planner.interfaces.cli.options import check_output_files
from planner.interfaces.cli.plan_files import numbered, plan_texts, remove_plan, remove_stale
from planner.interfaces.cli.reporting import EXIT_CODES, FAILURES, Failure, save, tell
from planner.interfaces.cli.signals import is_processor_limit
from planner.model.definitions import Problem
from planner.model.features import NUMERIC, Capability
from planner.model.results import PlanResult, Progress
from planner.parsing.pairing import SUFFIXES, domain_of, is_domain
from planner.parsing.reader import read_problem
from planner.solvers.selection import choose
from planner.solving.run import Run
from planner.support.budget import Budget, LimitReached
from planner.support.build import description
from planner.support.diagnostics import Diagnostic, InputError, OptionError
from planner.support.meter import Meter
from planner.support.numbers import digits

_DRIVER_INPUT_ERROR, _DRIVER_UNSUPPORTED = 36, 37
_IN_TRANSLATOR = {"out-of-memory": 20, "timeout": 21}
_WITH_A_PLAN = {"out-of-memory": 1, "timeout": 2}
_COMPLETED = ("solved", "unsolvable", "gave-up")
_STOPPED = ("timeout", "out-of-memory", "interrupted")
_SHIM = Capability("the stand-in for Fast Downward", NUMERIC)


@click.command(
    "as-fast-downward",
    cls=Command,
    hidden=True,
    add_help_option=False,
    context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False},
)
@click.argument("words", nargs=-1, type=click.UNPROCESSED)
def as_fast_downward(words: tuple[str, ...]) -> None:
    """Find a plan, in place of Fast Downward."""
    try:
        sys.exit(_exit_code(parsed(words)))
    except (BadUsage, OptionError, click.UsageError) as error:
        tell(f"fast-downward.py: error: {error}")
        sys.exit(_DRIVER_INPUT_ERROR)
    except Unsupported as error:
        tell(f"fast-downward.py: error: {error}")
        sys.exit(EXIT_CODES["unsupported"])


def _exit_code(given: Namespace) -> int:
    if given.show_aliases or given.version:
        click.echo(description() if given.version else "\n".join(sorted(ALIASES)))
        return 0
    if given.cleanup:
        remove_plan(given.plan_file)
        remove_stale(given.plan_file, 1)
        return 0
    starts_from_sas = given.search and not given.translate and not given.run_all
    if starts_from_sas or [path.suffix for path in given.files] == [".sas"]:
        tell("fast-downward.py: error: a SAS file as input is not supported; give the PDDL files")
        return _DRIVER_UNSUPPORTED
    if given.portfolio or given.portfolio_bound:
        tell("fast-downward.py: error: --portfolio and --portfolio-bound are not supported")
        return _DRIVER_UNSUPPORTED
    if len(given.files) not in (1, 2):
        raise BadUsage("give a domain and a problem, or a problem beside its domain")
    if len(given.files) == 1:
        beside = sorted(given.files[0].absolute().parent.glob("*"))
        domains = [each for each in beside if each.suffix in SUFFIXES and is_domain(each)]
        given.files.insert(0, domain_of(given.files[0], domains))
    only_translates = given.translate and not given.search and not given.run_all
    if only_translates or given.keep_sas_file:
        given.sas_file = given.sas_file or Path("output.sas")
    outputs = {"--plan-file": given.plan_file, "--sas-file": given.sas_file}
    check_output_files(outputs, list(map(str, given.files)))
    how = _search(given)
    if how is None and not only_translates:
        raise BadUsage("search needs --alias or --search")
    click.echo(f"This is {description().splitlines()[0]}, in place of Fast Downward.")
    return _Driver(given).run(None if only_translates else how)


def _search(given: Namespace) -> dict[str, Any] | None:
    if given.alias is None:
        return search_of(given.options)
    if given.options:
        raise BadUsage("cannot combine --alias with options for the search component")
    if given.alias not in ALIASES:
        raise BadUsage(f"unknown alias: {given.alias!r}")
    how = ALIASES[given.alias]
    return {"first": True} if given.portfolio_single_plan and "anytime" in how else how


def _log(lines: Iterable[str]) -> None:
    click.echo("".join(f"{line}\n" for line in lines), nl=False)


def _log_warnings(warnings: Iterable[Diagnostic]) -> None:
    """Logs each without its line of the source, in which a parser of logs might find a result."""
    _log(str(each).partition("\n")[0] for each in warnings)


class _Driver:
    """Reading and grounding stand for Fast Downward's translator, and keep to its limits."""

    def __init__(self, given: Namespace) -> None:
        self._given, self._plans = given, 0
        self._meter = Meter(Budget(given.overall_time_limit))
        self._is_searching = False
        self._meter.budget.memory = limit_of(given, "translate", "memory")
        self._best: object = None
        self._run: Run | None = None
        self._is_at_processor_limit = False

    def run(self, how: dict[str, Any] | None) -> int:
        budget = self._meter.budget
        budget.on_poll = lambda: self._keep_to(self._given.translate_time_limit, budget.elapsed())
        on_first_signal(self._wind_up)
        _log(limit_lines(self._given))
        try:
            if how is None:
                _log_warnings(self._read(budget, True)[1])
                code = 0
            else:
                code = self._search(how)
        except OptionError:
            raise
        except FAILURES as error:
            if (failure := Failure.of(error)).status in _STOPPED:
                _log([failure.message, *verdict_lines(self._status(failure.status))])
            else:
                failure.show()
            code = self._code_of(failure.status)
        click.echo(f"{'search' if self._is_searching else 'translate'} exit code: {code}")
        click.echo(f"Planner time: {budget.elapsed():.2f}s")
        return code

    def _wind_up(self, reason: LimitReached) -> bool:
        self._is_at_processor_limit = is_processor_limit(reason)
        return self._run is not None and self._run.wind_up(reason)

    def _status(self, status: str) -> str:
        """Returns the status as Fast Downward sees it, for which SIGXCPU is the time limit."""
        return "timeout" if status == "interrupted" and self._is_at_processor_limit else status

    def _code_of(self, status: str) -> int:
        status = self._status(status)
        if not self._is_searching and status in _IN_TRANSLATOR:
            return _IN_TRANSLATOR[status]
        return EXIT_CODES[status]

    def _read(
        self, budget: Budget, needs_sas: bool = False
    ) -> tuple[Problem, tuple[Diagnostic, ...]]:
        problem, warnings = read_problem(self._given.files[0], self._given.files[1], budget)
        if self._given.sas_file is not None:
            from planner.analysis.inspection.export.formats import exported

            try:
                (text,), notes = exported(problem, True, Meter(budget))
                save(self._given.sas_file, text)
            except InputError as error:
                if needs_sas:
                    raise
                notes = [f"No SAS file was written: {Failure.of(error).message}."]
            _log(notes)
        return problem, warnings

    def _search(self, how: dict[str, Any]) -> int:
        given, options = self._given, choose(**how)
        flags = [f" --{name}" + f" {value}" * (value is not True) for name, value in how.items()]
        asked = f"alias {given.alias}" if given.alias else "search"
        click.echo(f"The {asked} runs as `plan{''.join(flags)}`.")
        remove_plan(given.plan_file)
        remove_stale(given.plan_file, 1)
        request = options._replace(capabilities=(_SHIM, *options.capabilities), diagnoses=False)
        report = (lambda result: self._report(run, result, True)) if options.anytime else None
        run: Run = Run(request, self._meter, report, self._watch)
        self._run = run
        result = run.solve(self._read)
        self._watch_phase(run.collector.progress())
        _log_warnings(result.diagnostics)
        if result.status in _COMPLETED:
            self._begin_search()
        if result.plan is not None:
            self._report(run, result, options.anytime)
        _log(result.message.splitlines())
        if result.status in _COMPLETED:  # Lab would count the figures of a run that was cut short
            _log(statistics_lines(result, options, self._meter))
        _log(verdict_lines(self._status(result.status)))
        if result.plan is not None and (given.validate or given.debug):
            click.echo(
                f"Plan valid\nFinal value: {digits(result.cost or 0)}\nvalidate exit code: 0"
            )
        if result.plan is not None and options.anytime:
            return _WITH_A_PLAN.get(self._status(run.ended_by or ""), 0)
        return self._code_of(result.status)

    def _report(self, run: Run, result: PlanResult, is_numbered: bool) -> None:
        """Saves and logs a plan, unless it costs the same as the last."""
        if result.cost == self._best:
            return
        self._best, self._plans = result.cost, self._plans + 1
        (text,), path = plan_texts(result, run.has_unit_costs), self._given.plan_file
        if is_numbered or self._given.alias in OPTIMAL_PORTFOLIOS:  # LLM+P looks only for these
            save(numbered(path, self._plans), text)
        if not is_numbered:
            save(path, text)
        assert run.checked is not None
        _log(plan_lines(result, run.checked.problem, self._meter))

    def _watch(self, progress: Progress) -> None:
        self._watch_phase(progress)
        stats = progress.stats
        self._keep_to(self._given.translate_time_limit, stats.parse_seconds + stats.ground_seconds)
        self._keep_to(self._given.search_time_limit, stats.search_seconds)

    def _watch_phase(self, progress: Progress) -> None:
        if progress.phase == "search":
            self._begin_search()

    def _begin_search(self) -> None:
        if not self._is_searching:
            self._is_searching = True
            _log(translator_lines(self._meter.budget.elapsed()))
            self._meter.budget.memory = limit_of(self._given, "search", "memory")

    @staticmethod
    def _keep_to(limit: float | None, seconds: float) -> None:
        if limit is not None and seconds >= limit:
            raise LimitReached("timeout", f"The time limit of {limit:g} s was reached.")
