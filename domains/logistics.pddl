; Parcels travel by truck along roads, and by plane between airports.
; Typed STRIPS with action costs: a drive costs the length of its road.
(define (domain logistics)
  (:requirements :strips :typing :action-costs)

  (:types
    place thing - object
    airport - place
    parcel vehicle - thing
    truck plane - vehicle)

  (:predicates
    (at ?t - thing ?p - place)
    (in ?p - parcel ?v - vehicle)
    (road ?from ?to - place))

  (:functions
    (road-length ?from ?to - place) - number
    (total-cost) - number)

  (:action load
    :parameters (?p - parcel ?v - vehicle ?here - place)
    :precondition (and (at ?p ?here) (at ?v ?here))
    :effect (and (in ?p ?v) (not (at ?p ?here))
                 (increase (total-cost) 1)))

  (:action unload
    :parameters (?p - parcel ?v - vehicle ?here - place)
    :precondition (and (in ?p ?v) (at ?v ?here))
    :effect (and (at ?p ?here) (not (in ?p ?v))
                 (increase (total-cost) 1)))

  (:action drive
    :parameters (?t - truck ?from ?to - place)
    :precondition (and (at ?t ?from) (road ?from ?to))
    :effect (and (at ?t ?to) (not (at ?t ?from))
                 (increase (total-cost) (road-length ?from ?to))))

  (:action fly
    :parameters (?p - plane ?from ?to - airport)
    :precondition (at ?p ?from)
    :effect (and (at ?p ?to) (not (at ?p ?from))
                 (increase (total-cost) 20))))
