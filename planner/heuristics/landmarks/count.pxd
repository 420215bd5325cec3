cimport cython

from planner.support.containers.bitsets cimport BitSets
from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, Rows, ints
from planner.grounding.task.task cimport State, Task

@cython.final
cdef class LandmarkCount:
    cdef Task _task
    cdef Meter _meter
    cdef IntList _facts, _goals, _others
    cdef Rows _needed_by, _before
    cdef BitSets _accepted
    cdef int[::1] _passed_by
    cpdef int evaluate(self, int parent, State state, IntList passed) except -1
    cdef bint _holds(self, State state, int landmark) noexcept
    cdef bint _all_accepted(self, Py_ssize_t node, Rows rows, int row) noexcept
