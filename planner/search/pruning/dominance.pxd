cimport cython

from planner.search.base cimport Pruning
from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, ints, longs
from planner.grounding.task.task cimport State, Task

cdef long long STEP

cdef class Dominance(Pruning):
    cdef readonly bint is_of_use
    cdef Task _task
    cdef Meter _meter
    cdef IntList _may_help, _may_hurt
    cdef int[::1] _has_row
    cdef long long[::1] _row, _margins
    @cython.final
    @cython.locals(x=int, y=int, variable=int)
    cdef void _lay_out(self, dict margins)
    cpdef void prune(self, State state, IntList applicable)
    @cython.final
    @cython.locals(total=cython.longlong)
    cdef inline bint _is_worth_its_cost(self, State state, int action) noexcept
    @cython.final
    cdef inline bint _gains_nothing(self, State state, int action) noexcept
    @cython.final
    cdef inline long long _margin(self, int x, int y) noexcept
