cimport cython

from planner.search.engines.lazy_greedy cimport LazyGreedy
from planner.support.containers.arrays cimport IntList

cdef int DEAD_END

@cython.final
cdef class SqueakyWheel(LazyGreedy):
    cdef object _tuning
    cdef dict _before, _priority
    cdef list _rounds, _blamed
    cdef double _patience
    cdef long long _visits, _most_visits
    cdef bint _has_reached_target(self) except -1
