; The blocks world with any number of arms. A block in an arm is not clear.
(define (domain blocks-arms)
  (:requirements :strips :typing)
  (:types arm block)

  (:predicates
    (on ?x ?y - block) (ontable ?x - block) (clear ?x - block)
    (holding ?a - arm ?x - block) (armempty ?a - arm))

  (:action pickup
    :parameters (?a - arm ?x - block)
    :precondition (and (clear ?x) (ontable ?x) (armempty ?a))
    :effect (and (holding ?a ?x) (not (clear ?x)) (not (ontable ?x)) (not (armempty ?a))))

  (:action putdown
    :parameters (?a - arm ?x - block)
    :precondition (holding ?a ?x)
    :effect (and (ontable ?x) (clear ?x) (armempty ?a) (not (holding ?a ?x))))

  (:action stack
    :parameters (?a - arm ?x ?y - block)
    :precondition (and (holding ?a ?x) (clear ?y))
    :effect (and (on ?x ?y) (clear ?x) (armempty ?a) (not (holding ?a ?x)) (not (clear ?y))))

  (:action unstack
    :parameters (?a - arm ?x ?y - block)
    :precondition (and (on ?x ?y) (clear ?x) (armempty ?a))
    :effect (and (holding ?a ?x) (clear ?y) (not (on ?x ?y)) (not (clear ?x)) (not (armempty ?a)))))
