cimport cython

from planner.search.base cimport Pruning
from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, Rows, longs
from planner.grounding.task.task cimport State, Task

@cython.final
cdef class ActionMarks:
    cdef Rows actions
    cdef long long[::1] fact_round, variable_round, spared

cdef class StubbornSets(Pruning):
    cdef readonly bint is_on
    cdef Task _task
    cdef Meter _meter
    cdef ActionMarks _achievers, _consumers
    cdef Rows _goal
    cdef long long _round, _outside, _offered, _pruned, _trial
    cdef double _least_pruned
    cdef long long[::1] _is_member, _is_applicable
    cdef IntList _pending
    cpdef void prune(self, State state, IntList applicable)
    @cython.final
    cdef void _add_enablers(self, State state, Rows conditions, int row)
    @cython.final
    cdef void _add_interferers(self, int action)
    @cython.final
    cdef void _add_siblings(self, ActionMarks marks, int fact)
    @cython.final
    cdef void _add(self, ActionMarks marks, int fact)
