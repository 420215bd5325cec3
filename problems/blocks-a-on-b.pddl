; One goal, to regress.
(define (problem a-on-b)
  (:domain blocks)
  (:objects a b c)
  (:init (ontable a) (ontable b) (ontable c) (clear a) (clear b) (clear c) (handempty))
  (:goal (on a b)))
