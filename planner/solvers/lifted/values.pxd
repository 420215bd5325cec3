cimport cython

from planner.support.containers.arrays cimport IntList, Rows, ints
from planner.support.containers.tables cimport TupleTable
from planner.support.meter cimport Meter

cdef int ASSIGN, CONSTANT, FLUENT, UNBOUND, _EQUALS

@cython.final
cdef class Expressions:
    cdef readonly Rows nodes
    cdef public int[::1] columns
    cdef IntList is_too_long, _value_of, _answers
    cdef TupleTable _atoms, _questions
    cdef Meter _meter
    cdef list _exact
    cdef dict _number_of
    cdef int evaluate(self, int node) except -2
    cdef int _looked_up(self, int node) except -2
    cdef int result(self, int operation, int left, int right) except -1
