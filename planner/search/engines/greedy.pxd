cimport cython

from planner.heuristics.base cimport Heuristic
from planner.search.base cimport Search
from planner.support.containers.open_list cimport OpenList
from planner.support.containers.arrays cimport IntList, LongList

cdef int DEAD_END
cdef long long MAX_COST

cdef class Greedy(Search):
    cdef Heuristic _heuristic
    cdef object _function
    cdef OpenList _open
    cdef LongList _g
    cdef IntList _h
    cpdef void step(self)
    cpdef dict values(self, int node)
    @cython.final
    cdef int _add_node(self, int node, long long g) except -1
