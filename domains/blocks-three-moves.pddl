; The blocks world with no arm, and one action for each kind of move.
(define (domain blocks-three-moves)
  (:requirements :strips :equality)

  (:predicates (on ?x ?y) (ontable ?x) (clear ?x))

  (:action block-to-block
    :parameters (?x ?from ?to)
    :precondition (and (clear ?x) (clear ?to) (on ?x ?from) (not (= ?x ?to)))
    :effect (and (on ?x ?to) (clear ?from) (not (on ?x ?from)) (not (clear ?to))))

  (:action block-to-table
    :parameters (?x ?from)
    :precondition (and (clear ?x) (on ?x ?from))
    :effect (and (ontable ?x) (clear ?from) (not (on ?x ?from))))

  (:action table-to-block
    :parameters (?x ?to)
    :precondition (and (clear ?x) (clear ?to) (ontable ?x) (not (= ?x ?to)))
    :effect (and (on ?x ?to) (not (ontable ?x)) (not (clear ?to)))))
