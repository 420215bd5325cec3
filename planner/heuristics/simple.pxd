from planner.heuristics.base cimport Heuristic
from planner.grounding.task.task cimport State

cdef class Blind(Heuristic):
    cdef int _cheapest
    cpdef int evaluate(self, State state) except -1

cdef class GoalCount(Heuristic):
    cdef int _per_goal
    cpdef int evaluate(self, State state) except -1
