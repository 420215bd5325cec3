"""Seeded tours, rounds and shops, each modelled in several ways, with optima by brute force."""

import math
import random
from functools import cache
from itertools import permutations, product

_TOURS = {
    "one step": "(:action go :parameters (?a ?b - place) :precondition (at ?a)"
    " :effect (and (not (at ?a)) (at ?b) (done ?b) (increase (total-cost) (way ?a ?b))))",
    "two steps": "(:action go :parameters (?a ?b - place) :precondition (at ?a)"
    " :effect (and (not (at ?a)) (at ?b) (increase (total-cost) (way ?a ?b))))"
    "(:action serve :parameters (?a - place) :precondition (at ?a) :effect (done ?a))",
    "only once": "(:action go :parameters (?a ?b - place)"
    " :precondition (and (at ?a) (not (done ?b)))"
    " :effect (and (not (at ?a)) (at ?b) (done ?b) (increase (total-cost) (way ?a ?b))))",
}
_DRIVE = (
    "(:action go :parameters (?a ?b - place) :precondition (at ?a)"
    " :effect (and (not (at ?a)) (at ?b) (increase (total-cost) (way ?a ?b))))"
)
_ROUNDS = {
    "rising load": _DRIVE + "(:action serve :parameters (?a - place)"
    " :precondition (and (at ?a) (not (done ?a)) (<= (+ (amount) (demand ?a)) (room)))"
    " :effect (and (done ?a) (increase (amount) (demand ?a))))"
    "(:action reset :parameters () :precondition (at p0) :effect (assign (amount) 0))",
    "falling stock": _DRIVE + "(:action serve :parameters (?a - place)"
    " :precondition (and (at ?a) (>= (amount) (demand ?a)))"
    " :effect (and (done ?a) (decrease (amount) (demand ?a))))"
    "(:action reset :parameters () :precondition (at p0) :effect (assign (amount) (room)))",
}
_LOCKS = {  # the condition, the effects at the start and at the end, and the initial state
    "idle": ("(flag ?m)", "(not (flag ?m))", "(flag ?m)", "(flag {})"),
    "busy": ("(not (flag ?m))", "(flag ?m)", "(not (flag ?m))", ""),
    "spare": (
        "(>= (count ?m) 1)",
        "(decrease (count ?m) 1)",
        "(increase (count ?m) 1)",
        "(= (count {}) 1)",
    ),
    "used": (
        "(< (count ?m) 1)",
        "(increase (count ?m) 1)",
        "(decrease (count ?m) 1)",
        "(= (count {}) 0)",
    ),
}
TOURS, ROUNDS, LOCKS, ROOM = list(_TOURS), list(_ROUNDS), list(_LOCKS), 10


def _places(seed, size):
    rng = random.Random(seed)
    points = [(rng.randrange(100), rng.randrange(100)) for _ in range(size)]
    ways = [[math.ceil(math.dist(a, b)) for b in points] for a in points]
    return ways, [0, *(rng.randint(1, 6) for _ in points[1:])]


def trip(seed, size, model):
    """A tour, or rounds from a depot, that serves each place and ends at p0."""
    (ways, demands), places = _places(seed, size), range(size)
    domain = f"""(define (domain trip) (:requirements :adl :fluents :action-costs) (:types place)
      (:constants p0 - place) (:predicates (at ?p - place) (done ?p - place))
      (:functions (way ?a ?b - place) (demand ?p - place) (amount) (room) (total-cost))
      {(_TOURS | _ROUNDS)[model]})"""
    return (
        domain,
        f"""(define (problem p) (:domain trip)
      (:objects {" ".join(f"p{n}" for n in places[1:])} - place)
      (:init (at p0) (= (amount) 0) (= (room) {ROOM}) (= (total-cost) 0)
        {" ".join(f"(= (way p{a} p{b}) {ways[a][b]})" for a in places for b in places)}
        {" ".join(f"(= (demand p{n}) {demands[n]})" for n in places)})
      (:goal (and (at p0) {" ".join(f"(done p{n})" for n in places[1:])}))
      (:metric minimize (total-cost)))""",
    )


@cache
def shortest_trip(seed, size, room):
    """The optimum, by dynamic programming over the places that are left."""
    ways, demands = _places(seed, size)

    @cache
    def rest(here, left, load):
        options = [ways[here][0] + rest(0, left, 0)] if here and (room or not left) else []
        for place in left:
            if not room or load + demands[place] <= room:
                later = rest(place, left - {place}, room and load + demands[place])
                options.append(ways[here][place] + later)
        return min(options, default=0)

    return rest(0, frozenset(range(1, size)), 0)


def _jobs(seed, jobs, machines):
    rng = random.Random(seed)
    return [
        [(m, rng.randint(1, 20)) for m in rng.sample(range(machines), machines)]
        for _ in range(jobs)
    ]


def shop(seed, jobs, machines, lock):
    """A job shop, in which a machine is held in one of several ways."""
    needs, takes, gives, at_first = _LOCKS[lock]
    domain = f"""(define (domain shop) (:requirements :adl :fluents :durative-actions)
      (:types part machine) (:functions (length ?p - part) (count ?m - machine))
      (:predicates (ready ?p - part) (next ?p ?q - part)
        (on ?p - part ?m - machine) (flag ?m - machine))
      (:durative-action work :parameters (?p ?q - part ?m - machine)
        :duration (= ?duration (length ?p))
        :condition (at start (and (ready ?p) (next ?p ?q) (on ?p ?m) {needs}))
        :effect (and (at start (not (ready ?p))) (at start {takes})
          (at end (ready ?q)) (at end {gives}))))"""
    facts = [
        f"(next j{j}-{k} j{j}-{k + 1}) (on j{j}-{k} m{m}) (= (length j{j}-{k}) {length})"
        for j, job in enumerate(_jobs(seed, jobs, machines))
        for k, (m, length) in enumerate(job)
    ]
    facts += [f"(ready j{j}-0)" for j in range(jobs)]
    facts += [at_first.format(f"m{m}") for m in range(machines)]
    parts = " ".join(f"j{j}-{k}" for j in range(jobs) for k in range(machines + 1))
    return (
        domain,
        f"""(define (problem p) (:domain shop)
      (:objects {parts} - part {" ".join(f"m{m}" for m in range(machines))} - machine)
      (:init {" ".join(facts)})
      (:goal (and {" ".join(f"(ready j{j}-{machines})" for j in range(jobs))})))""",
    )


@cache
def least_makespan(seed, jobs, machines):
    """The optimum without gaps between events, by trying each order on each machine."""
    routes, best = _jobs(seed, jobs, machines), math.inf
    for orders in product(permutations(range(jobs)), repeat=machines):
        queues, done = list(map(list, orders)), [0] * jobs
        job_ends, machine_ends, has_moved = [0] * jobs, [0] * machines, True
        while has_moved:
            has_moved = False
            for machine, queue in enumerate(queues):
                if queue and routes[job := queue[0]][done[job]][0] == machine:
                    end = max(job_ends[job], machine_ends[machine]) + routes[job][done[job]][1]
                    job_ends[job] = machine_ends[machine] = end
                    done[queue.pop(0)] += 1
                    has_moved = True
        best = best if any(queues) else min(best, max(job_ends))
    return best
