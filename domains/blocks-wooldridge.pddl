; The four-operator blocks world as in Wooldridge's textbook: a held block stays clear.
; So `stack` must say that its two blocks differ, or a block could be stacked on itself.
(define (domain blocks-wooldridge)
  (:requirements :strips :equality)

  (:predicates (on ?x ?y) (ontable ?x) (clear ?x) (holding ?x) (armempty))

  (:action pickup
    :parameters (?x)
    :precondition (and (clear ?x) (ontable ?x) (armempty))
    :effect (and (holding ?x) (not (ontable ?x)) (not (armempty))))

  (:action putdown
    :parameters (?x)
    :precondition (holding ?x)
    :effect (and (ontable ?x) (armempty) (not (holding ?x))))

  (:action stack
    :parameters (?x ?y)
    :precondition (and (holding ?x) (clear ?y) (not (= ?x ?y)))
    :effect (and (on ?x ?y) (armempty) (not (holding ?x)) (not (clear ?y))))

  (:action unstack
    :parameters (?x ?y)
    :precondition (and (on ?x ?y) (clear ?x) (armempty))
    :effect (and (holding ?x) (clear ?y) (not (on ?x ?y)) (not (armempty)))))
