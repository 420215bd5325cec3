from planner.search.engines.lazy cimport LazySearch
from planner.support.containers.open_list cimport Alternation
from planner.support.containers.arrays cimport LongList

cdef int DEAD_END, _ALL, _PREFERRED

cdef class LazyWeighted(LazySearch):
    cdef public long long bound
    cdef long long _percent
    cdef Alternation _queues
    cdef LongList _g
    cdef int _best_h
    cpdef void step(self)
    cdef void _visit(self, int node)
