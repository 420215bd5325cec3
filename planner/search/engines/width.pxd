cimport cython

from planner.heuristics.relaxation.hff cimport HFF
from planner.heuristics.novelty cimport Novelty
from planner.search.base cimport Search
from planner.support.containers.bitsets cimport bit_count
from planner.support.containers.open_list cimport OpenList
from planner.support.containers.arrays cimport IntList, LongList, Rows, ints
from planner.grounding.task.simulator cimport Simulator

cdef int DEAD_END

cdef class BestFirstWidth(Search):
    cdef int _narrow_noise
    cdef HFF _hff
    cdef Simulator _simulator
    cdef Novelty _novelty
    cdef bint _narrow
    cdef OpenList _open
    cdef Rows _relevant
    cdef IntList _row, _depth
    cdef LongList _passed
    cdef int[::1] _bit_of, _is_goal
    cpdef void step(self)
    @cython.locals(fact=int)
    cdef bint _choose_relevant_facts(self, int node) except -1
    cdef void _number_relevant_facts(self, int row, bint in_use) noexcept
    @cython.locals(one=cython.longlong, passed=cython.longlong, has_gained_goal=bint, rank=cython.longlong)
    cdef void _add_child(self, int node, int action, int missing_before)
