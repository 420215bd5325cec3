; Lifts take passengers between floors. A load is how many a lift carries:
; the first is none, and the last is all that it holds.
(define (domain elevators)
  (:requirements :strips :typing)

  (:types floor lift passenger load)

  (:predicates
    (above ?upper ?lower - floor)
    (one-more ?less ?more - load)
    (lift-at ?l - lift ?f - floor)
    (carries ?l - lift ?n - load)
    (at ?p - passenger ?f - floor)
    (inside ?p - passenger ?l - lift))

  (:action go-up
    :parameters (?l - lift ?from ?to - floor)
    :precondition (and (lift-at ?l ?from) (above ?to ?from))
    :effect (and (lift-at ?l ?to) (not (lift-at ?l ?from))))

  (:action go-down
    :parameters (?l - lift ?from ?to - floor)
    :precondition (and (lift-at ?l ?from) (above ?from ?to))
    :effect (and (lift-at ?l ?to) (not (lift-at ?l ?from))))

  (:action enter
    :parameters (?p - passenger ?l - lift ?f - floor ?less ?more - load)
    :precondition (and (at ?p ?f) (lift-at ?l ?f) (carries ?l ?less) (one-more ?less ?more))
    :effect (and (inside ?p ?l) (carries ?l ?more)
                 (not (at ?p ?f)) (not (carries ?l ?less))))

  (:action leave
    :parameters (?p - passenger ?l - lift ?f - floor ?more ?less - load)
    :precondition (and (inside ?p ?l) (lift-at ?l ?f) (carries ?l ?more) (one-more ?less ?more))
    :effect (and (at ?p ?f) (carries ?l ?less)
                 (not (inside ?p ?l)) (not (carries ?l ?more)))))
