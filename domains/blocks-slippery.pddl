; The blocks world with a slippery hand: a block may stay where it is, or fall on the table.
(define (domain blocks)
  (:requirements :strips :probabilistic-effects)

  (:predicates (on ?x ?y) (ontable ?x) (clear ?x) (holding ?x) (handempty))

  (:action pick-up
    :parameters (?x)
    :precondition (and (clear ?x) (ontable ?x) (handempty))
    :effect (probabilistic
              0.8 (and (holding ?x) (not (clear ?x)) (not (ontable ?x)) (not (handempty)))))

  (:action put-down
    :parameters (?x)
    :precondition (holding ?x)
    :effect (and (ontable ?x) (clear ?x) (handempty) (not (holding ?x))))

  (:action stack
    :parameters (?x ?y)
    :precondition (and (holding ?x) (clear ?y))
    :effect (and (clear ?x) (handempty) (not (holding ?x))
                 (probabilistic 0.75 (and (on ?x ?y) (not (clear ?y)))
                                0.25 (ontable ?x))))

  (:action unstack
    :parameters (?x ?y)
    :precondition (and (on ?x ?y) (clear ?x) (handempty))
    :effect (and (holding ?x) (clear ?y) (not (on ?x ?y)) (not (clear ?x)) (not (handempty)))))
