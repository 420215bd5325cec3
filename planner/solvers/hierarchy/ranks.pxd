cimport cython

from planner.support.containers.arrays cimport IntList
from planner.support.containers.bitsets cimport BitSets, bit_count
from planner.support.containers.tables cimport TupleTable
from planner.solvers.hierarchy.states cimport States

@cython.final
cdef class Rank:
    cdef States _states
    cdef bint _novelty, _by_age, _by_stretch
    cdef BitSets _counted
    cdef TupleTable _partitions, _visits
    cdef IntList _seen, _first, _words, _visit_values
    @cython.locals(rank=cython.longlong)
    cdef long long of(self, int place, int values, int distance, int age, int stretch) except *
    cdef bint _is_new_in(self, int stretch, int place, int values) except -1
    @cython.locals(new=int)
    cdef bint _is_novel(self, int place, int values, int count) except -1
    cdef void _widen(self, int partition, int words)
