from planner.search.engines.lazy_greedy cimport LazyGreedy
from planner.support.containers.arrays cimport IntList, ints

cdef int DEAD_END

cdef class SqueakyWheel(LazyGreedy):
    cdef object _tuning
    cdef dict _before, _priority
    cdef list _rounds, _blamed
    cdef double _patience
    cdef long long _visits, _most_visits
    cdef int[::1] _wanted_in
    cdef int _few_actions
    cdef void narrow_actions(self)
    cdef bint _is_relevant(self, int action) noexcept
    cdef bint _is_out_of_reach(self, int goal) noexcept
    cdef bint _has_reached_target(self) except -1
