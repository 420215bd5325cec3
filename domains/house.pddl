; A robot in a house. It should not vacuum a room in which someone sleeps.
(define (domain house)
  (:requirements :typing :adl :constraints :preferences :action-costs)
  (:types room)
  (:predicates (at ?r - room) (door ?a ?b - room) (clean ?r - room) (asleep ?r - room))
  (:functions (total-cost) - number)

  (:action walk
    :parameters (?from ?to - room)
    :precondition (and (at ?from) (or (door ?from ?to) (door ?to ?from)))
    :effect (and (not (at ?from)) (at ?to) (increase (total-cost) 1)))

  (:action vacuum
    :parameters (?r - room)
    :precondition (and (at ?r) (preference quiet (not (asleep ?r))))
    :effect (and (clean ?r) (increase (total-cost) 2))))
