"""A cheap lower bound on the value of a temporal plan.

It adds what the landmarks must cost to a bound on the makespan. That is the longest chain of the
temporal h_max, or the work that the landmarks put on a machine, a crew or a pool of machines.
"""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from heapq import heapify, heappop, heappush
from math import ceil
from typing import NamedTuple

from planner.solvers.time.proofs.activities import Activities, Activity, Costs, Literals, Part
from planner.solvers.time.proofs.capacities import capacities
from planner.support.numbers import Rational


class Landmark(NamedTuple):
    """Every plan has one of these activities. It starts no sooner than `head`, and `tail` is the
    least time that follows its end.
    """

    activities: list[Activity]
    head: Rational
    tail: Rational


def lower_bound(activities: Activities, costs: Costs) -> Rational | None:
    """Returns a value that no plan is below, or None if an activity has a negative cost."""
    if any(cost < 0 for cost in costs.of.values()):
        return None
    arrivals, times = _earliest_times(activities)
    landmarks = list(_landmarks(activities, arrivals, times))
    chains = (
        min(times[each.end] if each.counts else 0 for each in landmark.activities)
        for landmark in landmarks
    )
    apart = list(_disjoint(landmarks))
    makespan = max([0, *chains, *_workloads(activities, apart)])
    if not any(each.varies for each in activities.all):
        makespan = ceil(makespan / activities.grain) * activities.grain
    paid = sum(min(costs.of[each] for each in landmark.activities) for landmark in apart)
    return costs.start + costs.per_time * makespan + paid


def _earliest_times(activities: Activities) -> tuple[dict[int, Rational], dict[Part, Rational]]:
    """Returns how soon each literal can hold, in that order, and how soon each event can happen.

    This is Dijkstra's algorithm on rules, each of which waits for all the nodes of its body.
    """
    Node = int | Part | tuple[Activity]  # the last stands for its least duration being over
    rules: list[tuple[set[Node], Node, Rational]] = []  # a body, a head and a delay
    for head, bodies in activities.rules.items():
        rules += [({*body}, head, 0) for body in bodies]
    for each in activities.all:
        activities.meter.spend(4000)
        rules += [({*needs}, each.start, each.time or 0) for needs in each.start.conditions]
        rules.append(({each.start}, (each,), each.least))
        rules += [({*needs, (each,)}, each.end, 0) for needs in each.end.conditions or [Literals()]]
        rules += [({part}, head, 0) for part in (each.start, each.end) for head in part.may_set]
    rules += [(set(), literal, 0) for literal in activities.initial]
    readers = defaultdict[Node, list[int]](list)
    for number, (body, _, _) in enumerate(rules):
        for node in body:
            readers[node].append(number)
    queue = [(delay, number) for number, (body, _, delay) in enumerate(rules) if not body]
    heapify(queue)
    times: dict[Node, Rational] = {}
    while queue:
        time, fired = heappop(queue)
        if (node := rules[fired][1]) not in times:
            times[node] = time
            for number in readers[node]:
                body, _, delay = rules[number]
                body.remove(node)
                if not body:
                    heappush(queue, (time + delay, number))
    return (
        {node: time for node, time in times.items() if isinstance(node, int)},
        {node: time for node, time in times.items() if isinstance(node, Part)},
    )


def _landmarks(
    activities: Activities, arrivals: dict[int, Rational], times: dict[Part, Rational]
) -> Iterator[Landmark]:
    """Goes back from the goal, through what all the activities that achieve a literal need first.

    `tails` has the least time from when a literal first holds to the end of the plan.
    """
    tails: dict[int, Rational] = dict.fromkeys(activities.goal or (), 0)
    for literal in reversed(arrivals):
        if literal not in tails or literal in activities.initial:
            continue
        ways = [each for each in activities.setters[literal] if each.end in times]
        if not ways or any(each.time is not None for each in ways):
            continue
        activities.meter.spend(1000 * len(ways))
        after_end = [
            max(0, tails[literal] - each.least) if literal in each.start.may_set else tails[literal]
            for each in ways
        ]
        is_late = all(literal not in each.start.may_set for each in ways)
        yield Landmark(ways, min(times[each.start] for each in ways), tails[literal] * is_late)
        tail = min(each.least * each.counts + t for each, t in zip(ways, after_end, strict=True))
        for needed in frozenset.intersection(*(each.start.needs for each in ways)):
            tails[needed] = max(tails.get(needed, 0), tail)


def _disjoint(landmarks: list[Landmark]) -> Iterator[Landmark]:
    """Yields landmarks that share no activity. It prefers few activities, and a long tail."""
    used = set[Activity]()
    for landmark in sorted(landmarks, key=lambda each: (len(each.activities), -each.tail)):
        if used.isdisjoint(landmark.activities):
            used.update(landmark.activities)
            yield landmark


def _workloads(activities: Activities, landmarks: list[Landmark]) -> Iterator[Rational]:
    """Yields bounds on the makespan from the work that falls on each pool of capacities."""
    work = defaultdict[Activity, dict[int, Fraction]](dict)
    for number, (size, amounts, _, _) in enumerate(capacities(activities)):
        for user, amount in amounts.items():
            if user.counts and user.least and size:
                work[user][number] = Fraction(user.least * amount, size)
    pools = {frozenset([number]) for own in work.values() for number in own}
    choices = {
        frozenset(number for way in each.activities for number in work[way])
        for each in landmarks
        if len(each.activities) > 1
    }
    pools |= {*sorted(choices, key=len)[: activities.meter.tuning.most_pools]}
    pools.add(frozenset().union(*choices))
    users = defaultdict[int, list[int]](list)
    for position, each in enumerate(landmarks):
        for number in work[each.activities[0]]:
            users[number].append(position)
    for pool in filter(None, pools):
        loads = []
        for each in (landmarks[k] for k in {k for number in pool for k in users[number]}):
            activities.meter.spend(1000 * len(each.activities))
            ways = (work[way] for way in each.activities)
            if load := min(sum(own[n] for n in pool.intersection(own)) for own in ways):
                loads.append((each.head, each.tail, Fraction(load, len(pool))))
        yield from _spans(loads)
        yield from _spans([(tail, head, load) for head, tail, load in loads])


def _spans(loads: list[tuple[Rational, Rational, Fraction]]) -> Iterator[Rational]:
    """Yields for each head the work that cannot begin before it, with that head and a tail."""
    total, least_tail = Fraction(0), None
    for head, tail, load in sorted(loads, reverse=True):
        total, least_tail = total + load, tail if least_tail is None else min(least_tail, tail)
        yield head + total + least_tail
