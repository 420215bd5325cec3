from planner.support.containers.arrays cimport IntList, Rows, ints
from planner.heuristics.base cimport Heuristic
from planner.grounding.task.task cimport State

cdef class FlawCount(Heuristic):
    cdef int _price, _steps
    cdef Rows _needed
    cdef IntList _cost, _cursor_variables
    cdef int[::1] _position_of
    cdef set _perhaps_changed(self, int action, list variable_of)
    cpdef int evaluate(self, State state) except -1
