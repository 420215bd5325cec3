from planner.heuristics.base cimport Heuristic
from planner.task.task cimport State

cdef class Blind(Heuristic):
    cdef int _cheapest
    cpdef int evaluate(self, State state) except -1
