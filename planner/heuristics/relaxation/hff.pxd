cimport cython

from planner.heuristics.base cimport Heuristic
from planner.heuristics.relaxation.exploration cimport Exploration
from planner.support.containers.arrays cimport IntList, ints
from planner.grounding.task.task cimport State

cdef int DEAD_END, MAX_ESTIMATE

cdef class HFF(Heuristic):
    cdef readonly Exploration exploration
    cdef IntList wanted, steps
    cdef readonly int[::1] in_plan
    cdef int[::1] is_wanted
    cpdef int evaluate(self, State state) except -1
    cdef int evaluate_for(self, State state, IntList goals, IntList choices) except -1
    cpdef list facts_used(self)
    @cython.final
    cdef void _want(self, int fact)
    @cython.final
    cdef void _forget_plan(self) noexcept
