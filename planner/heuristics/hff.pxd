cimport cython

from planner.heuristics.base cimport Heuristic
from planner.heuristics.exploration cimport Exploration
from planner.task.arrays cimport IntList, ints
from planner.task.task cimport State

cdef int DEAD_END, MAX_ESTIMATE

cdef class HFF(Heuristic):
    cdef readonly IntList relaxed_plan
    cdef Exploration _exploration
    cdef int[::1] _in_plan, _wanted, _is_wanted
    cdef Py_ssize_t _wanted_count
    cpdef int evaluate(self, State state) except -1
    @cython.final
    cdef inline void _want(self, int fact) noexcept
    @cython.final
    cdef void _forget_plan(self) noexcept
