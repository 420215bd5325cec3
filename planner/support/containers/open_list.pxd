cimport cython

from planner.support.containers.arrays cimport IntList, LongList, longs
from planner.support.containers.tables cimport TupleTable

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

@cython.final
cdef class NewestFirst:
    cdef IntList heap
    cdef LongList _keys
    cpdef int top(self) noexcept
    cpdef void push(self, long long key, int item)
    cpdef void pop(self) noexcept
    cdef inline bint _precedes(self, Py_ssize_t one, Py_ssize_t other) noexcept
    cdef inline void _move(self, Py_ssize_t source, Py_ssize_t target) noexcept
