; The Sussman anomaly with no arm. The shortest plan has 3 moves.
(define (problem sussman)
  (:domain blocks-move)
  (:objects a b c - block)
  (:init (on c a) (on a table) (on b table) (clear c) (clear b) (clear table))
  (:goal (and (on a b) (on b c))))
