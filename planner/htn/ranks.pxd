cimport cython

from planner.containers.arrays cimport IntList
from planner.containers.bitsets cimport BitSets, bit_count
from planner.containers.tables cimport TupleTable
from planner.htn.states cimport States

@cython.final
cdef class Rank:
    cdef States _states
    cdef bint _novelty, _by_age
    cdef BitSets _counted
    cdef TupleTable _partitions
    cdef IntList _seen, _first, _words
    @cython.locals(rank=cython.longlong)
    cdef long long of(self, int place, int values, int distance, int age) except *
    @cython.locals(new=int)
    cdef bint _is_novel(self, int place, int values, int count) except -1
    cdef void _widen(self, int partition, int words)
