cimport cython

from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, Rows, ints

cdef unsigned long long _MULTIPLIER, _LOW_64

cdef class TupleTable(IntList):
    cdef readonly Py_ssize_t width, count
    cdef int[::1] key
    cdef Meter _meter
    cdef int[::1] _slots
    cdef Py_ssize_t _mask
    @cython.final
    cdef int find(self) noexcept
    @cython.final
    cdef int intern(self) except -1
    @cython.final
    cdef long long _hash(self) noexcept
    @cython.final
    cdef Py_ssize_t _probe(self, long long code) noexcept
    @cython.final
    cdef bint _matches(self, Py_ssize_t number) noexcept
    @cython.final
    cdef void _double(self)

@cython.final
cdef class PrefixTree(TupleTable):
    cdef int insert(self, Rows rows, int row) except -1

@cython.final
cdef class RowTable:
    cdef readonly Rows rows
    cdef TupleTable _by_hash
    @cython.locals(known=int)
    cdef int intern(self) except -1
    cdef bint _is_pending(self, int row) noexcept
