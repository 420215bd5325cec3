cimport cython

from planner.search.base cimport Search
from planner.support.containers.arrays cimport IntList
from planner.grounding.task.simulator cimport Simulator

cdef class IterativeDeepening(Search):
    cdef Simulator _simulator
    cdef IntList _distance, _last_bound, _path, _steps, _untried
    cdef int _table_size, _bound
    cdef bint _was_cut_off
    cpdef void step(self)
    @cython.final
    cdef void _deepen(self)
    @cython.final
    cdef void _descend(self)
    @cython.final
    cdef bint _is_repeat(self, int depth) except -1
    @cython.final
    cdef bint _is_on_path(self, int depth) except -1
