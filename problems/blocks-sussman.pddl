; The Sussman anomaly: whichever goal is finished first must be undone to reach the other.
; The shortest plan has 6 steps.
;
;                 A
;   C             B
;   A B    ->     C
(define (problem sussman)
  (:domain blocks)
  (:objects a b c)
  (:init (on c a) (ontable a) (ontable b)
         (clear c) (clear b) (handempty))
  (:goal (and (on a b) (on b c))))
