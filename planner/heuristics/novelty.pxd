cimport cython

from planner.support.containers.bitsets cimport BitSets
from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, Rows
from planner.support.containers.tables cimport TupleTable
from planner.grounding.task.task cimport State, Task

@cython.final
cdef class Novelty:
    cdef Meter _meter
    cdef Py_ssize_t _most_words
    cdef BitSets _current, _seen_with, _partners
    cdef TupleTable _row_of
    cdef void forget(self)
    cpdef void load(self, State state) noexcept
    cdef void toggle(self, IntList gained, IntList lost) noexcept
    cpdef int measure(self, int major, int minor, IntList gained) except -1
    cdef bint _record_pairs(self, int row, int fact) noexcept

@cython.locals(partners=BitSets, conditions=Rows)
cdef BitSets _partners(Task task, Meter meter)
