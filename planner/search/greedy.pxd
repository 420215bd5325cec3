cimport cython

from planner.heuristics.base cimport Heuristic
from planner.search.base cimport Search
from planner.search.open_list cimport OpenList
from planner.task.arrays cimport LongList

cdef int DEAD_END
cdef long long MAX_COST

cdef class Greedy(Search):
    cdef Heuristic _heuristic
    cdef OpenList _open
    cdef LongList _g
    cpdef void step(self)
    @cython.final
    cdef int _add_node(self, int node, long long g) except -1
