; For blocks-arms.pddl and blocks-arms-clear.pddl.
;
;                 D
;   D C           C
;   A B    ->     A
(define (problem two-arms)
  (:domain blocks-arms)
  (:objects left right - arm a b c d - block)
  (:init (on d a) (on c b) (ontable a) (ontable b) (clear d) (clear c)
         (armempty left) (armempty right))
  (:goal (and (on c a) (on d c))))
