; Pednault's briefcase world, the classic use of a conditional effect:
; whatever is in the briefcase goes where the briefcase goes.
(define (domain briefcase)
  (:requirements :adl)

  (:types place item)

  (:predicates
    (briefcase-at ?p - place)
    (at ?i - item ?p - place)
    (packed ?i - item))

  (:action put-in
    :parameters (?i - item ?here - place)
    :precondition (and (briefcase-at ?here) (at ?i ?here) (not (packed ?i)))
    :effect (packed ?i))

  (:action take-out
    :parameters (?i - item)
    :precondition (packed ?i)
    :effect (not (packed ?i)))

  (:action carry
    :parameters (?from ?to - place)
    :precondition (and (briefcase-at ?from) (not (= ?from ?to)))
    :effect (and (briefcase-at ?to) (not (briefcase-at ?from))
                 (forall (?i - item)
                   (when (packed ?i)
                     (and (at ?i ?to) (not (at ?i ?from))))))))
