cimport cython

from planner.heuristics.base cimport Heuristic
from planner.search.base cimport Pruning, Search
from planner.support.containers.open_list cimport OpenList
from planner.support.containers.arrays cimport IntList, LongList
from planner.grounding.task.simulator cimport Simulator

cdef int DEAD_END
cdef long long MAX_COST

@cython.final
cdef class Edges:
    cdef readonly IntList source, action, goals
    cdef readonly LongList cost
    cdef IntList _latest, _earlier
    cdef void add(self, int source, int action, long long cost, int target)
    cpdef list into(self, int node)

cdef class AStar(Search):
    cdef public Edges edges
    cdef readonly long long bound
    cdef long long _g_weight, _h_weight, _most_g
    cdef Heuristic _heuristic
    cdef object _function
    cdef bint _has_varying_costs
    cdef list _prunings, _mergers
    cdef Simulator _simulator
    cdef OpenList _open
    cdef LongList _g
    cdef IntList _h, _was_expanded
    cpdef long long cost_to(self, int node)
    cpdef void step(self)
    cpdef dict values(self, int node)
    @cython.final
    @cython.locals(pruning=Pruning)
    cdef void _expand(self, int node, long long g)
    @cython.final
    @cython.locals(pruning=Pruning)
    cdef int _successor(self, int node, int action) except -1
    @cython.final
    cdef void _add_node(self, long long g, int h)
    @cython.final
    cdef void _enqueue(self, int node)
    @cython.final
    cdef long long _key(self, int node) except -1
    @cython.final
    cdef inline long long _cost(self, int action) noexcept
