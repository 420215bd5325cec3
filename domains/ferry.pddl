; A ferry takes cars between ports, one at a time.
(define (domain ferry)
  (:requirements :strips :typing)

  (:types port car)

  (:predicates
    (ferry-at ?p - port)
    (ferry-empty)
    (at ?c - car ?p - port)
    (aboard ?c - car))

  (:action sail
    :parameters (?from ?to - port)
    :precondition (ferry-at ?from)
    :effect (and (ferry-at ?to) (not (ferry-at ?from))))

  (:action board
    :parameters (?c - car ?p - port)
    :precondition (and (at ?c ?p) (ferry-at ?p) (ferry-empty))
    :effect (and (aboard ?c) (not (at ?c ?p)) (not (ferry-empty))))

  (:action land
    :parameters (?c - car ?p - port)
    :precondition (and (aboard ?c) (ferry-at ?p))
    :effect (and (at ?c ?p) (ferry-empty) (not (aboard ?c)))))
