"""Finds the symmetries of a task, by individualisation and refinement (McKay 1981)."""

from collections.abc import Iterator

from planner.grounding.task.task import Task
from planner.search.pruning.colouring import Colours, Refiner
from planner.support.containers.arrays import IntList
from planner.support.meter import Meter

# Where each fact goes, for those that move.
Permutation = dict[int, int]


def generators(task: Task, meter: Meter, work: int) -> list[Permutation]:
    """Returns symmetries of a task, as permutations of its facts. Slot s is `task.facts + s`.

    They keep the variables, the goal, the actions with their costs, and what h2 has found, but need
    not keep the initial state. Each is verified. Some may be missed, since the search ends after
    about `work`.

    Facts are fixed one after another until all differ in colour. Then, from the last of those
    back, each is tried against the others that had its colour and are not yet in its orbit.
    """
    until = meter.work + work
    if task.numbers is not None:
        from planner.search.pruning.numeric_structure import numeric_structure

        structure, end = numeric_structure(task, meter), task.facts + task.fluents
        wider = _generators(structure, meter, until) if structure else []
        return [*filter(None, ({a: b for a, b in each.items() if a < end} for each in wider))]
    return _generators(task, meter, until)


def _generators(task: Task, meter: Meter, until: int) -> list[Permutation]:
    refiner = Refiner(task, meter)
    colourings, cells = [refiner.initial()], []
    while meter.work < until and (cell := _largest_cell(colourings[-1], meter)):
        cells.append(cell)
        colourings.append(refiner.fixing(colourings[-1], cell[0]))
    found: list[Permutation] = []
    check = SymmetryCheck(task, meter)
    for level in reversed(range(len(cells))):
        first, *others = cells[level]
        tried = _orbit(first, found)
        for other in others:
            if other not in tried and meter.work < until:
                image = refiner.fixing(colourings[level], other)
                guesses = _guesses(colourings[level + 1], image, refiner, meter, until)
                if symmetry := next(filter(check.is_symmetry, guesses), None):
                    found.append(symmetry)
                tried |= _orbit(other, found)
    return found


def _cells(colours: Colours, meter: Meter) -> dict[int, list[int]]:
    meter.spend(40 * len(colours))
    cells: dict[int, list[int]] = {}
    for fact, colour in enumerate(colours):
        cells.setdefault(colour, []).append(fact)
    return cells


def _largest_cell(colours: Colours, meter: Meter) -> list[int]:
    """Returns the largest set of facts that share a colour, or [] if no two do."""
    cell = max(_cells(colours, meter).values(), key=len, default=[])
    return cell if len(cell) > 1 else []


def _orbit(fact: int, permutations: list[Permutation]) -> set[int]:
    orbit, pending = {fact}, [fact]
    for member in pending:
        images = {permutation.get(member, member) for permutation in permutations} - orbit
        orbit |= images
        pending += images
    return orbit


def _guesses(
    left: Colours, right: Colours, refiner: Refiner, meter: Meter, until: int
) -> Iterator[Permutation]:
    """Yields permutations that map one colouring to the other, and move as few facts as they can.

    After each guess, one of the choices that it made is fixed, and the colourings are refined.
    """
    while meter.work < until:
        sources, targets = _cells(left, meter), _cells(right, meter)
        guess: Permutation = {}
        choice = None
        for colour, cell in sources.items():
            image = targets.get(colour, [])
            if len(image) != len(cell):
                return
            if image != cell:
                leaving, arriving = sorted({*cell} - {*image}), sorted({*image} - {*cell})
                guess.update(zip(leaving, arriving, strict=True))
                if len(cell) > 1:
                    choice = choice or (leaving[0], arriving[0])
        yield guess
        if choice is None:
            return
        left, right = refiner.fixing(left, choice[0]), refiner.fixing(right, choice[1])


class SymmetryCheck:
    """Tests exactly whether a permutation is a symmetry, since colours are only hashes."""

    def __init__(self, task: Task, meter: Meter) -> None:
        self._task = task
        self._meter = meter
        self._goal = set(task.goal.tolist())
        self._mentions = [rows.transposed(task.facts) for rows in (task.precondition, task.effect)]

    def is_symmetry(self, permutation: Permutation) -> bool:
        task = self._task

        def image(facts: list[int] | frozenset[int]) -> frozenset[int]:
            return frozenset(map(permutation.get, facts, facts))

        for variable in {task.variable_of.items[fact] for fact in permutation}:
            if image(self._facts_of(variable)) != self._variable_with(permutation, variable):
                return False
        if image(list(self._goal)) != self._goal:
            return False
        if task.compatible is not None:
            self._meter.spend(len(permutation) * task.facts)
            images = IntList([permutation.get(fact, fact) for fact in range(task.facts)])
            if not task.compatible.is_kept_by(images):
                return False
        moved = {a for fact in permutation for rows in self._mentions for a in rows.row(fact)}
        actions = set()
        for action in moved:
            self._meter.spend(1000)
            preconditions, effects = task.precondition.row(action), task.effect.row(action)
            actions.add((frozenset(preconditions), frozenset(effects), task.cost.items[action]))
        return all(
            (image(preconditions), image(effects), cost) in actions
            for preconditions, effects, cost in actions
        )

    def _facts_of(self, variable: int) -> frozenset[int]:
        first = self._task.first_fact.items
        return frozenset(range(first[variable], first[variable + 1]))

    def _variable_with(self, permutation: Permutation, variable: int) -> frozenset[int]:
        """Returns the facts of the variable to which the permutation maps this one's first fact."""
        fact = self._task.first_fact.items[variable]
        return self._facts_of(self._task.variable_of.items[permutation.get(fact, fact)])
