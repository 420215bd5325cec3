; Trucks carry parcels between towns. They burn fuel, and can take only so much weight.
(define (domain deliveries)
  (:requirements :typing :numeric-fluents)
  (:types truck parcel town)
  (:predicates (at ?x - (either truck parcel) ?t - town)
               (in ?p - parcel ?v - truck)
               (road ?from ?to - town)
               (has-pump ?t - town))
  (:functions (fuel ?v - truck) (tank ?v - truck)
              (load ?v - truck) (limit ?v - truck)
              (weight ?p - parcel)
              (distance ?from ?to - town)
              (fuel-used))

  (:action drive
    :parameters (?v - truck ?from ?to - town)
    :precondition (and (at ?v ?from) (road ?from ?to) (>= (fuel ?v) (distance ?from ?to)))
    :effect (and (not (at ?v ?from)) (at ?v ?to)
                 (decrease (fuel ?v) (distance ?from ?to))
                 (increase (fuel-used) (distance ?from ?to))))

  (:action refuel
    :parameters (?v - truck ?t - town)
    :precondition (and (at ?v ?t) (has-pump ?t))
    :effect (assign (fuel ?v) (tank ?v)))

  (:action pick-up
    :parameters (?v - truck ?p - parcel ?t - town)
    :precondition (and (at ?v ?t) (at ?p ?t) (<= (+ (load ?v) (weight ?p)) (limit ?v)))
    :effect (and (not (at ?p ?t)) (in ?p ?v) (increase (load ?v) (weight ?p))))

  (:action drop-off
    :parameters (?v - truck ?p - parcel ?t - town)
    :precondition (and (at ?v ?t) (in ?p ?v))
    :effect (and (not (in ?p ?v)) (at ?p ?t) (decrease (load ?v) (weight ?p)))))
