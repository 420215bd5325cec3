cimport cython

from planner.support.containers.arrays cimport IntList, LongList, Rows, ints, longs
from planner.support.meter cimport Meter
from planner.grounding.task.task cimport State, Task

cdef long long MAX_COST, MAX_NUMBER, UNDEFINED
cdef int _COST

@cython.final
cdef class Numbers:
    cdef readonly object exact
    cdef readonly bint has_varying_costs
    cdef Task _task
    cdef Meter _meter
    cdef LongList initial, weight, constant, _lowest, _highest
    cdef Rows slots, condition
    cdef readonly IntList fact_of
    cdef IntList is_linear, first_update, target, is_additive, amount, raises_if, lowers_if
    cdef IntList is_steady, changed, _is_boxed, _is_exact, _may_fail
    cdef int[::1] comparison_of, _is_assigned
    cdef long long[::1] after, _written_at
    cdef long long _limit, _clock
    cpdef void saturate(self, int slot, object lowest, object highest)
    cpdef void add_comparison(self, int fact)
    cpdef list slots_of(self, int fact)
    cpdef tuple form(self, int form)
    cpdef list updates_of(self, int action)
    cpdef tuple steady_effect(self, int action)
    cdef long long value(self, State state, int form) noexcept
    cdef double slack(self, State state, int comparison) except? -1.5
    cdef double level(self, State state, int slot) except? -1.5
    cdef long long weight_of(self, int form, int slot) noexcept
    @cython.locals(weight=double)
    cdef double steady_gain(self, int action, int comparison) noexcept
    cdef bint allows(self, State state, int action) except -1
    cdef bint prepare(self, State state, int action, int forced) except -1
    cdef void exchange(self, State state) noexcept
    cpdef long long cost_in(self, State state, int action) noexcept
    cdef inline bint _takes_place(self, State state, int update, int forced) noexcept
    cdef inline long long _saturated(self, int slot, long long stored) noexcept
    cdef inline void _check(self, int slot, long long stored)
    @cython.locals(slot=int)
    cdef bint _prepare_exactly(self, State state, int action, int forced) except -1
