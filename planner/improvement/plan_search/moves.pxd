cimport cython

from planner.grounding.task.task cimport Task
from planner.improvement.plan_search.decoding cimport Decoder
from planner.improvement.plan_search.keys cimport Keys
from planner.improvement.plan_search.records cimport Measure, Record
from planner.improvement.plan_search.routes cimport Routes
from planner.support.containers.arrays cimport IntList, ints

cdef long long FAR
cdef int _RELOCATE, _SWAP, _REVERSE, _EXCHANGE_TAILS, _REASSIGN, _SHIFT, _DELETE, _REFILL, _WHOLE_TRIP

@cython.final
cdef class Moves:
    cdef public IntList candidate
    cdef public int subgoals
    cdef Keys _keys
    cdef Routes _routes
    cdef Task _task
    cdef Record _current
    cdef Decoder _decoder
    cdef Measure _measure
    cdef long long _random
    cdef int _draws, _subgoals, _round, _stamp
    cdef IntList _dropped_in, _one, _other, _refills
    cdef int[::1] _needed_in
    cdef int below(self, long long bound) noexcept
    cdef bint propose(self, int kind) except -1
    cdef int _drawn_by_cost(self) except -1
    cdef int _length_for(self, int kind) except -1
    cdef inline int _agent_at(self, int position) noexcept
    cdef int _next_of(self, int agent, int position, int step) noexcept
    @cython.locals(least=cython.longlong)
    cdef int _neighbour(self, int position, bint is_own) except -2
    cdef long long _approach(self, int key, int place)
    @cython.locals(is_means=bint)
    cdef int _start_of_chain(self, int position) noexcept
    @cython.locals(drops_chains=bint)
    cdef bint _exchange(self, int kind, int position, int near) except -1
    cdef void _take(self, int position, int most, int agent, bint drops_chains, IntList taken)
    cdef int _for_agent(self, int key, int agent) except -2
    @cython.locals(has_chain=bint)
    cdef bint _drop_chain(self, int position) noexcept
    cdef void _need(self, int action) noexcept
    cdef bint _is_shared(self, int position) noexcept
    cdef bint _reverse(self, int position, int near) except -1
    cdef bint _reassign(self, int position) except -1
    cdef int _earliest_place(self, int position, int wanted) noexcept
    cdef bint _supplies(self, int position) noexcept
    cdef bint _shift(self, int position, int blocker) except -1
    cdef void _pull(self, int position, int until)
    cdef void _push(self, int position, int until)
    cdef bint _is_supplied(self, int action) noexcept
    cdef bint _delete(self, int position) except -1
    cdef bint _insert_refill(self, int position) except -1
    cdef void _assemble(self, int one_at, int other_at)
    cdef bint refill_sooner(self, int position, int comparison, int keys_back) except -1

cdef void _append(IntList items, IntList more)
cdef void _turn_round(IntList items) noexcept
