; A robot carries keys over a grid, one at a time. A key opens each locked cell of its shape.
(define (domain grid)
  (:requirements :strips :typing)

  (:types cell key shape)

  (:predicates
    (adjacent ?a ?b - cell)
    (key-shape ?k - key ?s - shape)
    (lock-shape ?c - cell ?s - shape)
    (robot-at ?c - cell)
    (at ?k - key ?c - cell)
    (holding ?k - key)
    (hand-empty)
    (locked ?c - cell)
    (open ?c - cell))

  (:action move
    :parameters (?from ?to - cell)
    :precondition (and (robot-at ?from) (adjacent ?from ?to) (open ?to))
    :effect (and (robot-at ?to) (not (robot-at ?from))))

  (:action take
    :parameters (?k - key ?c - cell)
    :precondition (and (robot-at ?c) (at ?k ?c) (hand-empty))
    :effect (and (holding ?k) (not (at ?k ?c)) (not (hand-empty))))

  (:action leave
    :parameters (?k - key ?c - cell)
    :precondition (and (robot-at ?c) (holding ?k))
    :effect (and (at ?k ?c) (hand-empty) (not (holding ?k))))

  (:action unlock
    :parameters (?here ?lock - cell ?k - key ?s - shape)
    :precondition (and (robot-at ?here) (adjacent ?here ?lock) (locked ?lock)
                       (holding ?k) (key-shape ?k ?s) (lock-shape ?lock ?s))
    :effect (and (open ?lock) (not (locked ?lock)))))
