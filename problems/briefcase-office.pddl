; Take the dictionary to the office and leave the cheque at home. The cheque starts in the
; briefcase, so it must come out first. The shortest plan has 4 steps.
(define (problem office)
  (:domain briefcase)
  (:objects
    home office - place
    cheque dictionary - item)
  (:init (briefcase-at home) (at cheque home) (at dictionary home) (packed cheque))
  (:goal (and (at dictionary office) (at cheque home)
              (forall (?i - item) (not (packed ?i))))))
