; Robots fetch parts and glue them. Glue sets only while the lamp over the bench is on.
(define (domain workshop)
  (:requirements :typing :equality :durative-actions :numeric-fluents :timed-initial-literals)
  (:types robot part place)
  (:constants store bench - place)
  (:predicates (at ?x - (either robot part) ?p - place)
               (holding ?r - robot ?x - part)
               (free ?r - robot)
               (glued ?x - part)
               (store-open) (lamp-off) (lamp-on))
  (:functions (distance ?from ?to - place) (speed ?r - robot))

  (:durative-action move
    :parameters (?r - robot ?from ?to - place)
    :duration (= ?duration (/ (distance ?from ?to) (speed ?r)))
    :condition (at start (and (at ?r ?from) (not (= ?from ?to))))
    :effect (and (at start (not (at ?r ?from))) (at end (at ?r ?to))))

  (:durative-action fetch
    :parameters (?r - robot ?x - part)
    :duration (= ?duration 2)
    :condition (and (at start (free ?r)) (at start (at ?x store))
                    (over all (at ?r store)) (over all (store-open)))
    :effect (and (at start (not (free ?r))) (at start (not (at ?x store)))
                 (at end (holding ?r ?x))))

  (:durative-action light-lamp
    :parameters ()
    :duration (= ?duration 6)
    :condition (at start (lamp-off))
    :effect (and (at start (not (lamp-off))) (at start (lamp-on))
                 (at end (not (lamp-on))) (at end (lamp-off))))

  (:durative-action glue
    :parameters (?r - robot ?x - part)
    :duration (= ?duration 4)
    :condition (and (at start (holding ?r ?x)) (over all (at ?r bench)) (over all (lamp-on)))
    :effect (and (at start (not (holding ?r ?x))) (at end (glued ?x)) (at end (free ?r)))))
