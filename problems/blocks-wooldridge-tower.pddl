; Build a tower. The shortest plan has 6 steps.
;
;                 A
;   A             B
;   B C    ->     C
(define (problem tower)
  (:domain blocks-wooldridge)
  (:objects a b c)
  (:init (on a b) (ontable b) (ontable c)
         (clear a) (clear c) (armempty))
  (:goal (and (on a b) (on b c) (ontable c))))
