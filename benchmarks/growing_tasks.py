"""Easy tasks of any size. Each function in `KINDS` returns a domain, a problem and a valid plan.

A hierarchical task comes with None for its plan.
"""

from functools import partial

WORK = """(:requirements :adl :constraints :preferences) (:predicates (done ?x) (next ?x ?y))
  (:action do :parameters (?x) :precondition (not (done ?x)) :effect (done ?x))"""
ALL_DONE = "(forall (?x) (done ?x))"


def each(pattern, size, separator=" "):
    return separator.join(pattern.format(n=n, next=n + 1) for n in range(size))


def texts(domain, size, problem, plan):
    return (
        f"(define (domain d) {domain})",
        f"(define (problem p) (:domain d) (:objects {each('o{n}', size)}) {problem})",
        plan,
    )


def actions(size):
    step = """(:action go{n} :parameters () :precondition (at{n})
      :effect (and (not (at{n})) (at{next})))"""
    domain = f"(:predicates {each('(at{n})', size + 1)}) {each(step, size)}"
    return texts(domain, 1, f"(:init (at0)) (:goal (at{size}))", each("(go{n})\n", size))


def jobs(size):
    domain = """(:requirements :durative-actions) (:predicates (open ?x) (done ?x))
      (:durative-action do :parameters (?x) :duration (= ?duration 3)
        :condition (at start (open ?x))
        :effect (and (at start (not (open ?x))) (at end (done ?x))))"""
    problem = f"(:init {each('(open o{n})', size)}) (:goal (and {each('(done o{n})', size)}))"
    return texts(domain, size, problem, each("0: (do o{n}) [3]\n", size))


def constraints(pattern, size):
    """The last object must be done. A pattern with a number in it is repeated."""
    rules = each(pattern, size - 1 if "{" in pattern else 1)
    problem = f"""(:init {each("(next o{n} o{next})", size - 1)}) (:goal (done o{size - 1}))
      (:constraints (and {rules}))"""
    return texts(WORK, size, problem, each("(do o{n})\n", size))


def preferences(pattern, size):
    """The plan keeps half of them."""
    wishes = each(f"(preference p{{n}} {pattern})", size)
    goal = "(:goal (and)) (:constraints" if "sometime" in pattern else "(:goal"
    problem = f"""(:init) {goal} (and {wishes}))
      (:metric minimize (+ {each("(* {next} (is-violated p{n}))", size)}))"""
    return texts(WORK, size, problem, each("(do o{n})\n", size // 2))


def fluents(start, end, rule, size):
    domain = """(:requirements :fluents :constraints) (:functions (level ?x))
      (:action up :parameters (?x) :precondition (< (level ?x) 9) :effect (increase (level ?x) 1))
      (:action down :parameters (?x) :precondition (> (level ?x) 0)
        :effect (decrease (level ?x) 1))"""
    problem = f"""(:init {each(f"(= (level o{{n}}) {start})", size)})
      (:goal (and {each(f"(= (level o{{n}}) {end})", size)}))
      {f"(:constraints (forall (?x) {rule}))" if rule else ""}"""
    step = "(up o{n})\n" if end > start else "(down o{n})\n"
    return texts(domain, size, problem, each(step, size) * abs(end - start))


def loop(subtasks, size):
    domain = f"""(:requirements :adl :hierarchy) (:predicates (done ?x)) (:task all :parameters ())
      (:method more :parameters (?x) :task (all) :ordered-subtasks (and {subtasks}))
      (:method stop :parameters () :task (all) :ordered-subtasks ())
      (:action do :parameters (?x) :precondition (not (done ?x)) :effect (done ?x))"""
    return texts(domain, size, f"(:htn :ordered-subtasks (all)) (:init) (:goal {ALL_DONE})", None)


KINDS = {
    "actions": actions,
    "jobs": jobs,
    "sometime-before": partial(constraints, "(sometime-before (done o{next}) (done o{n}))"),
    "sometime, for each": partial(constraints, "(forall (?x) (sometime (done ?x)))"),
    "sometime, of all": partial(constraints, f"(sometime {ALL_DONE})"),
    "always, of all pairs": partial(
        constraints, "(always (forall (?x ?y) (imply (and (next ?x ?y) (done ?y)) (done ?x))))"
    ),
    "hold-after": partial(constraints, "(hold-after 100000 (done o{n}))"),
    "preferred goals": partial(preferences, "(done o{n})"),
    "preferred constraints": partial(preferences, "(sometime (done o{n}))"),
    "rising fluents": partial(fluents, 0, 1, ""),
    "falling fluents": partial(fluents, 3, 0, ""),
    "always, of fluents": partial(fluents, 0, 1, "(always (< (level ?x) 2))"),
    "right recursion": partial(loop, "(do ?x) (all)"),
    "left recursion": partial(loop, "(all) (do ?x)"),
}
