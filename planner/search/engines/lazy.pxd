from planner.heuristics.relaxation.hff cimport HFF
from planner.search.base cimport Search
from planner.support.containers.arrays cimport IntList

cdef class LazySearch(Search):
    cdef HFF hff
    cdef IntList edge_parent, edge_action
    cdef int first_edge, preferred_end, boost
    cdef long long _random
    cdef void add_edges(self, int node)
    cdef void _add_edges_flagged(self, int node, int preferred)
    cdef void _shuffle(self, IntList actions)
    cdef int follow(self, int edge) except -2
    cdef void narrow_actions(self)
