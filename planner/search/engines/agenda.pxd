from planner.heuristics.landmarks.goal_order cimport GoalOrder
from planner.search.engines.lazy_greedy cimport LazyGreedy
from planner.support.containers.arrays cimport IntList, ints

cdef class Agenda(LazyGreedy):
    cdef GoalOrder _order
    cdef int[::1] _is_settled, _losses
    cdef list _committed
    cdef long long _visits, _patience, _most_losses
    cpdef bint advance(self, long long work) except -1
    cdef void visit(self, int node)
    cdef bint _has_reached_target(self) noexcept
    cdef void _set_targets(self)
    cdef void exhausted(self)
    cdef list path_to(self, int node)
