cimport cython

from planner.run.meter cimport Meter
from planner.containers.arrays cimport IntList, ints
from planner.containers.tables cimport TupleTable
from planner.task.task cimport State

cdef Py_ssize_t _MOST_WORDS

@cython.final
cdef class Novelty:
    cdef Meter _meter
    cdef Py_ssize_t _words
    cdef int[::1] _bits
    cdef TupleTable _row_of
    cdef IntList _rows
    cpdef void load(self, State state) noexcept
    cdef void toggle(self, IntList gained, IntList lost) noexcept
    cdef void _flip(self, int fact) noexcept
    cpdef int measure(self, int major, int minor, IntList gained) except -1
    @cython.locals(new=int)
    cdef bint _absorb(self, Py_ssize_t first) noexcept
