cimport cython

from planner.containers.arrays cimport IntList, longs
from planner.containers.tables cimport TupleTable

cdef int _CHUNK

@cython.final
cdef class OpenList:
    cdef readonly long long size, major
    cdef TupleTable _buckets
    cdef IntList _read, _write, _pool, _free_chunks
    cdef list _heap
    cdef int _best
    cdef long long _best_major
    cpdef void push(self, long long major, int minor, int item)
    cdef void push_range(self, long long major, int minor, int begin, int end)
    cdef int _bucket(self, long long major, int minor) except -1
    cdef void _append(self, int bucket, int item)
    cpdef int pop(self) except? -1
    @cython.locals(bucket=int, position=int)
    cpdef list entries(self)
    cdef void _note_best(self)
    cdef int _new_chunk(self) except -1

@cython.final
cdef class Alternation:
    cdef list _lists
    cdef long long[::1] _turns
    cdef OpenList queue(self, int number)
    cdef void boost(self, int number, int turns) noexcept
    cdef int pop(self) except? -1
