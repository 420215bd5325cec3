cimport cython

from planner.heuristics.base cimport Heuristic
from planner.search.base cimport Search
from planner.search.open_list cimport OpenList
from planner.task.arrays cimport IntList, LongList

cdef int DEAD_END
cdef long long MAX_COST

cdef class BestFirst(Search):
    cdef Heuristic _heuristic
    cdef bint _greedy
    cdef OpenList _open
    cdef LongList _g
    cdef IntList _h
    cpdef void step(self)
    @cython.final
    cdef void _add_node(self, int node, long long g)
    @cython.final
    cdef void _enqueue(self, int node)
