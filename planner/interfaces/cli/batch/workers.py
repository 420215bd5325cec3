"""What `validate --batch` and `plan --batch` do with one row."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from planner.interfaces.cli.batch.lines import Answered, Chunk
from planner.interfaces.cli.batch.rows import Tasks, fields_of, given
from planner.interfaces.cli.records import plan_record, verdict_record
from planner.interfaces.cli.reporting import Failure, Refusal, printing_apart
from planner.library.credit import Wanted
from planner.model.results import Statistics
from planner.parsing.text import read_source, steps_as_text
from planner.support.budget import Budget, LimitReached
from planner.support.diagnostics import OptionError
from planner.support.exact_json import exact_json
from planner.support.limits import byte_count, seconds

Record = dict[str, Any]

_KINDS = {
    "search": str,
    "heuristic": str,
    "seed": int,
    "optimal": bool,
    "anytime": bool,
    "first": bool,
    "strong": bool,
    "answer": bool,
}


def _written(records: list[Record]) -> Answered:
    text = "".join([f"{exact_json(record)}\n" for record in records])
    return Answered(text, Counter([record["status"] for record in records]))


class _RowWorker(ABC):
    """Answers rows with the `options` of the command. A row may override some of them."""

    def __init__(self, tasks: Tasks, options: Mapping[str, Any]) -> None:
        self._tasks, self._options = tasks, options

    @abstractmethod
    def _record(self, fields: Record) -> Record: ...

    @abstractmethod
    def _failed(self, failure: Failure) -> Record: ...

    def answer(self, chunk: Chunk) -> Answered:
        return _written(list(map(self._answer_row, chunk.rows())))

    def _answer_row(self, line: Chunk) -> Record:
        fields = {}
        try:
            record = self._record(fields := fields_of(line))
        except OptionError as error:
            record = self._failed(Failure("input-error", f"{error}.".capitalize()))
        except (Exception, LimitReached) as error:
            if (failure := Failure.of(error)).status == "interrupted":
                raise
            record = self._failed(failure)
        return self._answered(line, fields, record)

    def refuse(self, row: Chunk, failure: Failure) -> Answered:
        fields = {}
        with suppress(Refusal):
            fields = fields_of(row)
        return _written([self._answered(row, fields, self._failed(failure))])

    def _answered(self, line: Chunk, fields: Record, record: Record) -> Record:
        if self._options["quiet"]:
            record["diagnostics"] = [d for d in record["diagnostics"] if d.severity == "error"]
        return {"id": fields.get("id"), "row": line.number, **record}

    def _option(self, fields: Record, name: str) -> Any:
        if fields.get(name) is None:
            return self._options[name]
        if type(fields[name]) is not _KINDS[name]:
            kind = {str: "a string", int: "a whole number", bool: "true or false"}[_KINDS[name]]
            raise Refusal(f"`{name}` must be {kind}.")
        return fields[name]

    def _budget(self, fields: Record) -> Budget:
        time, memory = fields.get("time_limit"), fields.get("memory_limit")
        try:
            return Budget(
                self._options["time_limit"] if time is None else seconds(time),
                self._options["memory_limit"] if memory is None else byte_count(memory),
            )
        except (ValueError, TypeError, OverflowError):
            raise Refusal('A limit is a number above 0, or text such as "30s" or "500M".') from None


class Validator(_RowWorker):
    def __init__(self, tasks: Tasks, options: Mapping[str, Any]) -> None:
        super().__init__(tasks, options)
        self.is_slow: bool = options["optimal"] or options["repair"]

    def _failed(self, failure: Failure) -> Record:
        return verdict_record(failure, ()) | ({"repair": None} if self._options["repair"] else {})

    def _record(self, fields: Record) -> Record:
        budget = self._budget({})  # a row's own limits are for its searches
        if isinstance(task := self._tasks.of(fields, budget), Failure):
            return self._failed(task)
        is_answer = self._option(fields, "answer")
        if task.checker.is_uncertain and isinstance(nodes := fields.get("policy"), list) and nodes:
            from planner.model.policies import text_of_nodes

            if (program := text_of_nodes(nodes)) is None:
                raise Refusal("`policy` must be a list of nodes, as `plan --json` gives it.")
            fields = {**fields, "plan": fields.get("plan") or program}
        if isinstance(steps := fields.get("plan"), list):
            if (text := steps_as_text(steps, is_answer)) is None:
                raise Refusal("Each step of `plan` must be a string, or a list of words.")
            fields = {**fields, "plan": text}
        checker, options = task.checker, self._options
        source = read_source(given(fields, "plan", self._tasks.folder), "<plan>")
        wanted = Wanted(
            is_answer, options["final_state"], options["optimal"], options["dependencies"]
        )
        plan = checker.read_answer(source) if wanted.answer else checker.read(source)
        verdict = checker.examine(plan, budget, strong=self._option(fields, "strong"))
        if wanted.optimal:
            budget.seconds = None  # the verdict's state polls it after the searches
        result = task.credit.added(plan, verdict, wanted, lambda: self._budget(fields))
        record = verdict_record(result, task.warnings)
        if options["repair"]:
            from planner.solving.repair import repair
            from planner.support.meter import Meter

            mended = repair(checker, plan, Meter(self._budget(fields)))
            if mended.status == "interrupted":
                raise LimitReached("interrupted", mended.message)
            record["repair"] = mended._asdict()
        return record


class Planner(_RowWorker):
    is_slow = True

    def _failed(self, failure: Failure) -> Record:
        return plan_record(failure, Statistics())

    def _record(self, fields: Record) -> Record:
        from planner.library.api import offered_task
        from planner.solvers.selection import choose
        from planner.solving.run import Run
        from planner.support.meter import Meter

        budget = self._budget(fields)
        how = {name: self._option(fields, name) for name in _KINDS if name != "answer"}
        for_all_rows = (
            "parallel",
            "weight",
            "top_k",
            "within",
            "unordered",
            "diverse",
            "dependencies",
        )
        options = choose(**how, **{name: self._options[name] for name in for_all_rows})
        if options.anytime and budget.seconds is None:
            raise Refusal("An anytime search in a batch needs a time limit.")
        if isinstance(task := self._tasks.of(fields, budget), Failure):
            return self._failed(task)
        run = Run(options, Meter(budget), offer=offered_task)
        with printing_apart(options.plug_in):
            result = run.solve(lambda _: (task.checker, task.warnings))
        if run.ended_by == "interrupted":
            raise LimitReached("interrupted", result.message)
        return plan_record(result, run.collector.statistics())
