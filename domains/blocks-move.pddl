; The blocks world with no arm: a block moves in one step.
; The table always has room, so a move onto it is an action of its own that leaves `clear` alone.
(define (domain blocks-move)
  (:requirements :strips :typing :equality)
  (:types block - place)
  (:constants table - place)

  (:predicates (on ?x - block ?y - place) (clear ?x - place))

  (:action move
    :parameters (?x - block ?from - place ?to - block)
    :precondition (and (on ?x ?from) (clear ?x) (clear ?to) (not (= ?x ?to)) (not (= ?from ?to)))
    :effect (and (on ?x ?to) (clear ?from) (not (on ?x ?from)) (not (clear ?to))))

  (:action move-to-table
    :parameters (?x - block ?from - block)
    :precondition (and (on ?x ?from) (clear ?x))
    :effect (and (on ?x table) (clear ?from) (not (on ?x ?from)))))
