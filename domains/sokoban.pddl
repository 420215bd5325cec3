; A player pushes boxes over a floor, and cannot pull them. A cell is clear if it has no box.
(define (domain sokoban)
  (:requirements :strips :typing)

  (:types cell direction)

  (:predicates
    (next ?from ?to - cell ?d - direction)
    (player-at ?c - cell)
    (box-at ?c - cell)
    (clear ?c - cell))

  (:action walk
    :parameters (?from ?to - cell ?d - direction)
    :precondition (and (player-at ?from) (next ?from ?to ?d) (clear ?to))
    :effect (and (player-at ?to) (not (player-at ?from))))

  (:action push
    :parameters (?from ?box ?to - cell ?d - direction)
    :precondition (and (player-at ?from) (next ?from ?box ?d) (box-at ?box)
                       (next ?box ?to ?d) (clear ?to))
    :effect (and (player-at ?box) (clear ?box) (box-at ?to)
                 (not (player-at ?from)) (not (box-at ?box)) (not (clear ?to)))))
