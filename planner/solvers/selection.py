"""Checks that the options of a search go together, and fills in what they imply."""

import math
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING

from planner.heuristics.registry import HEURISTICS
from planner.model.features import Capability
from planner.search.portfolio.satisficing import MEMBERS, TECHNIQUES
from planner.solvers.ground.registry import MODES, SEARCHES
from planner.solvers.request import GivenPlan, HeuristicFunction, Request
from planner.support.diagnostics import OptionError
from planner.support.posix import IS_POSIX

if TYPE_CHECKING:
    from planner.search.k_cheapest import ManyPlans
    from planner.solvers.plug_ins import PlugIn

MOST_JOBS = 256
_MOST_DIVERSE = 200
_MOST_WEIGHT = 1000


def choose(
    search: str = "auto",
    heuristic: str | HeuristicFunction | None = None,
    optimal: bool = False,
    anytime: bool = False,
    jobs: int = 1,
    seed: int = 0,
    parallel: bool = False,
    weight: float | None = None,
    top_k: int | None = None,
    within: float | None = None,
    unordered: bool = False,
    diverse: int | None = None,
    first: bool = False,
    start_from: GivenPlan | None = None,
    dependencies: bool = False,
    strong: bool = False,
) -> Request:
    """Takes the options as the user gave them. Raises OptionError if they make no sense."""
    search = _known("search", search, SEARCHES)
    many = _many(top_k, within, unordered, diverse)
    aims = {"optimal": optimal, "parallel": parallel, "a list of plans": many}
    if dependencies:
        _refuse_beside("dependencies", {"a list of plans": many})
    if first:
        _refuse_beside(
            "first", aims | {"anytime": anytime, "a plan to start from": start_from is not None}
        )
    if start_from is not None:
        _refuse_beside(
            "a plan to start from",
            aims | {"a search": search != "auto" or weight, "a heuristic": heuristic},
        )
    if search not in SEARCHES:
        if heuristic or optimal or anytime or parallel or weight or many:
            raise OptionError(f"{search} is from another package, and takes no other option")
        options = Request(search, jobs=jobs, seed=seed, capabilities=(MODES["plug-in"],))
        _check_modes(options)
        return options._replace(plug_in=_plug_in("search", search), dependencies=dependencies)
    function = plug_in = None
    if callable(heuristic):
        function, heuristic = heuristic, "a function"
    elif heuristic is not None:
        heuristic = _known("heuristic", heuristic, HEURISTICS)
        plug_in = None if heuristic in HEURISTICS else _plug_in("heuristic", heuristic)
    if many is not None:
        if anytime or parallel or (many.diverse and optimal):
            aim = "anytime" if anytime else "parallel" if parallel else "optimal"
            raise OptionError(f"{aim} does not go with {'diverse' if diverse else 'many plans'}")
        if many.diverse and (search != "auto" or heuristic or weight):
            raise OptionError("diverse takes no search or heuristic")
        if search not in ("auto", "astar") or weight:
            raise OptionError("the cheapest plans are listed only by the searches auto and astar")
        optimal = not many.diverse
    if weight is not None:
        if search not in ("auto", "wastar") or not 1 <= weight <= _MOST_WEIGHT:
            raise OptionError(f"a weight is from 1 to {_MOST_WEIGHT}, and is for the search wastar")
        search = "wastar"
    if search == "auto" and heuristic:
        search = "astar" if optimal else "gbfs"
    entry = SEARCHES[search]
    if heuristic and not entry.default_heuristic:
        raise OptionError(f"{search} takes no heuristic")
    heuristic = heuristic or entry.default_heuristic
    if plug_in is not None:
        is_admissible = plug_in.is_admissible
    else:
        is_admissible = not function and (heuristic is None or HEURISTICS[heuristic].admissible)

    techniques: tuple[str, ...] = (search,) if search in MEMBERS else ()
    if is_default := search == "auto" and not (optimal or parallel):
        techniques = TECHNIQUES
    options = Request(
        search, heuristic, function, optimal, anytime, parallel, jobs, seed, techniques
    )._replace(many=many, plug_in=plug_in, start_from=start_from, dependencies=dependencies)
    may_lift = is_default and not many and start_from is None
    options = options._replace(improves=is_default and not first, may_lift=may_lift, strong=strong)
    _check_modes(options)
    if optimal and not entry.minimises:
        raise OptionError(f"{search} cannot prove a plan optimal; use astar")
    if optimal and not is_admissible:
        raise OptionError(
            f"{heuristic} is not known to be admissible, so it cannot prove a plan optimal"
        )
    strips_for = _capability_of(search) if entry.strips_form else None
    return options._replace(
        minimises=entry.minimises if is_admissible else None,
        weight=weight,
        capabilities=tuple(_capabilities(options)),
        strips_for=MODES["parallel"] if parallel else strips_for,
    )


def without_effect(options: Request) -> Iterator[str]:
    """Yields a sentence for each option that was given, and that the search has no use for."""
    mode = next((name for name in ("optimal", "parallel") if getattr(options, name)), None)
    is_seeded = options.search in SEARCHES and SEARCHES[options.search].seeded
    if not options.anytime and (mode or not is_seeded):
        chosen = f"--{mode}" if mode else f"the search {options.search}"
        chosen = "--top-k or --within" if options.many else chosen
        if options.seed:
            yield f"--seed has no effect with {chosen}, which leaves nothing to chance"
        if options.jobs > 1 and (options.many or not options.optimal or options.search != "auto"):
            yield f"--jobs has no effect with {chosen}, which uses one core"
    elif options.jobs > 1 and not IS_POSIX:
        yield "--jobs has no effect on a system without `fork`"


def _many(
    top_k: int | None, within: float | None, unordered: bool, diverse: int | None
) -> "ManyPlans | None":
    if top_k is None and within is None and diverse is None:
        if unordered:
            raise OptionError("unordered needs top-k, within or diverse")
        return None
    from planner.search.k_cheapest import ManyPlans

    if diverse is not None and (top_k is not None or within is not None):
        raise OptionError("diverse does not go with top-k or within")
    if diverse is not None and not 1 <= diverse <= _MOST_DIVERSE:
        raise OptionError(f"diverse must be from 1 to {_MOST_DIVERSE}")
    if top_k is not None and top_k < 1:
        raise OptionError("top-k must be at least 1")
    if within is not None and not 1 <= within < math.inf:
        raise OptionError("within is a factor from 1 up, such as 1.2")
    factor = None if within is None else Fraction(str(within))
    return ManyPlans(top_k or diverse, factor, unordered, diverse is not None)


def _refuse_beside(option: str, others: Mapping[str, object]) -> None:
    for name, is_given in others.items():
        if is_given:
            raise OptionError(f"{option} does not go with {name}")


def _plug_in(kind: str, name: str) -> "PlugIn":
    from planner.solvers.plug_ins import loaded

    return loaded(kind, name)


def _check_modes(options: Request) -> None:
    aims = [name for name in ("optimal", "anytime", "parallel") if getattr(options, name)]
    if len(aims) > 1:
        raise OptionError(f"{aims[0]} and {aims[1]} do not go together")
    if options.parallel and options.search != "auto":
        raise OptionError("parallel takes no search or heuristic")
    if options.anytime and options.search == "lifted":
        raise OptionError(
            "anytime improves a plan on the ground task, so it does not go with lifted"
        )
    if not 1 <= options.jobs <= MOST_JOBS:
        raise OptionError(f"jobs must be from 1 to {MOST_JOBS}")


def _capability_of(search: str) -> Capability:
    return Capability(f"the search {search}", SEARCHES[search].supports, "search")


def _capabilities(options: Request) -> Iterator[Capability]:
    if options.many is not None:
        yield MODES["many"]
    if options.function is not None or options.plug_in is not None:
        yield MODES["function"]
    elif options.heuristic is not None:
        supports = HEURISTICS[options.heuristic].supports
        yield Capability(f"the heuristic {options.heuristic}", supports, "heuristic")
    yield _capability_of(options.search)
    yield from (
        MODES[name] for name in ("optimal", "anytime", "parallel") if getattr(options, name)
    )
    if options.start_from is not None:
        yield MODES["from"]
    if options.dependencies:
        yield MODES["dependencies"]
    if options.jobs > 1:
        yield MODES["jobs"]


def _known(kind: str, name: str, names: Iterable[str]) -> str:
    """Returns the registered spelling: `h_FF` and `ff` both mean `hff`, and `A*` means `astar`."""

    def bare(spelling: str) -> str:
        return "".join(filter(str.isalnum, spelling.lower().replace("*", "star")))

    for known in names:
        if bare(known) in (bare(name), "h" + bare(name)) or "h" + bare(known) == bare(name):
            return known
    from planner.solvers.plug_ins import installed

    if name not in (others := installed(kind)):
        raise OptionError(f"unknown {kind} {name!r}; choose from {', '.join([*names, *others])}")
    return name
