cimport cython

from planner.heuristics.base cimport Heuristic
from planner.heuristics.relaxation.justification cimport JustificationGraph
from planner.support.containers.arrays cimport IntList, Rows, ints, longs
from planner.grounding.task.task cimport State

cdef int DEAD_END, MAX_ESTIMATE

cdef class LandmarkCut(Heuristic):
    cdef JustificationGraph _graph
    cdef long long _round, _total
    cdef long long[::1] _in_zone, _in_cut
    cdef int[::1] _zone, _left_over
    cdef IntList _entering, _cut, _landmark_cost
    cdef Rows _landmarks
    cdef JustificationGraph _new_graph(self)
    cpdef int evaluate(self, State state) except -1
    cpdef int revise(self, State state, int estimate) except -1
    cpdef int evaluate_successor(self, State state, int action) except -1
    @cython.final
    cdef bint _mentions(self, int landmark, int action) noexcept
    @cython.final
    cdef int _cut_until_free(self, State state, long long total, bint remember) except -1
    @cython.final
    cdef void _mark_goal_zone(self)
    @cython.final
    cdef bint _starts_in_zone(self, int operator) noexcept
    @cython.final
    cdef int _find_cut(self) except -1
