from planner.support.containers.arrays cimport IntList
from planner.heuristics.base cimport Heuristic
from planner.heuristics.relaxation.exploration cimport Exploration
from planner.grounding.task.task cimport State

cdef int DEAD_END, MAX_ESTIMATE

cdef class HMax(Heuristic):
    cdef Exploration _exploration
    cdef bint _additive
    cpdef int evaluate(self, State state) except -1
    cpdef int evaluate_for(self, State state, IntList goals) except -1

cdef class HAdd(HMax):
    pass
