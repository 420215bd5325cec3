; The task of blocks-two-arms.pddl with one arm. The shortest plan has 6 steps.
(define (problem one-arm)
  (:domain blocks)
  (:objects a b c d)
  (:init (on d a) (on c b) (ontable a) (ontable b) (clear d) (clear c) (handempty))
  (:goal (and (on c a) (on d c))))
