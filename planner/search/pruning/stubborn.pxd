cimport cython

from planner.search.base cimport Pruning
from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, Rows, ints, longs
from planner.grounding.task.task cimport State, Task

@cython.final
cdef class ActionMarks:
    cdef Rows actions
    cdef long long[::1] fact_round, variable_round, spared

cdef class StubbornSets(Pruning):
    cdef readonly bint is_on
    cdef Task _task
    cdef Meter _meter
    cdef ActionMarks _achievers, _consumers, _writers, _users
    cdef int[::1] _is_spent_once
    cdef Rows _goal, _slots, _written, _used
    cdef long long _round, _outside, _offered, _pruned, _trial
    cdef double _least_pruned
    cdef long long[::1] _is_member, _is_applicable
    cdef IntList _pending
    @cython.final
    @cython.locals(fact=int)
    cdef set _find_spent_once(self)
    cpdef void prune(self, State state, IntList applicable)
    @cython.final
    cdef void _add_enablers(self, State state, Rows conditions, int row)
    @cython.final
    cdef void _add_interferers(self, State state, int action)
    @cython.final
    cdef void _add_each(self, ActionMarks marks, Rows slots, int row)
    @cython.final
    cdef void _add_siblings(self, State state, ActionMarks marks, int fact)
    @cython.final
    cdef void _add(self, ActionMarks marks, int fact)
