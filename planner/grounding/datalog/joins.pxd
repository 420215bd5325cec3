cimport cython

from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, ints_of
from planner.support.containers.tables cimport TupleTable

@cython.final
cdef class AtomTemplate:
    cdef readonly TupleTable table
    cdef int[::1] _terms
    cdef TupleTable fill(self, IntList binding)

@cython.final
cdef class View:
    cdef readonly TupleTable rows
    cdef TupleTable _source
    cdef int[::1] _terms
    cdef list _allowed
    cdef Meter _meter
    cdef Py_ssize_t _scanned
    cdef dict _indexes
    cpdef bint refresh(self) except -1
    cpdef bint take(self, Py_ssize_t row) except -1
    @cython.locals(members=IntList)
    cdef bint _selects(self, Py_ssize_t row) noexcept

@cython.final
cdef class Index:
    cdef readonly TupleTable rows, keys
    cdef IntList first, following, _last
    cdef int[::1] _columns
    cdef Meter _meter
    cdef int _work
    cdef void catch_up(self)

cdef class JoinStep:
    cpdef void run(self)

cdef class Join(JoinStep):
    cdef IntList binding
    cdef int[::1] limits
    cdef Meter meter
    cdef list _heads
    cdef int _most_rows
    @cython.locals(head=AtomTemplate)
    cpdef void run(self)

cdef class Scan(JoinStep):
    cdef Index _index
    cdef AtomTemplate _key
    cdef int[::1] _slots
    cdef int _position
    cdef Join _join
    cdef JoinStep _then
    cpdef void run(self)
    cpdef void run_rows(self, int begin, int end)
    @cython.final
    cdef void _take(self, Py_ssize_t row)

cdef class Probe(JoinStep):
    cdef AtomTemplate _atom
    cdef int _position
    cdef Join _join
    cdef JoinStep _then
    cpdef void run(self)
