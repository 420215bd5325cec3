; A key lies in one of several drawers, and the door may be locked. The agent has to look.
(define (domain drawers)
  (:requirements :strips :negative-preconditions :contingent)

  (:predicates (key-in ?drawer) (has-key) (locked) (outside))

  (:action try-door
    :parameters ()
    :observe (locked))

  (:action look
    :parameters (?drawer)
    :observe (key-in ?drawer))

  (:action take
    :parameters (?drawer)
    :precondition (key-in ?drawer)
    :effect (and (has-key) (not (key-in ?drawer))))

  (:action unlock
    :parameters ()
    :precondition (and (has-key) (locked))
    :effect (not (locked)))

  (:action leave
    :parameters ()
    :precondition (not (locked))
    :effect (outside)))
