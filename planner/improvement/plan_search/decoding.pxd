cimport cython

from planner.grounding.task.numbers cimport Numbers
from planner.grounding.task.task cimport State, Task
from planner.improvement.plan_search.keys cimport Keys
from planner.improvement.plan_search.records cimport Measure, Record
from planner.improvement.plan_search.routes cimport Routes
from planner.support.containers.arrays cimport IntList, Rows, grouped, ints, longs
from planner.support.meter cimport Meter

cdef long long FAR, _HASH_MASK, _VALUE_MASK, _UNMET
cdef int _MOST_REFILLS

@cython.final
cdef class Decoder:
    cdef readonly Keys keys
    cdef readonly Record current, trial
    cdef public int subgoals
    cdef readonly int failed_at, lacking
    cdef readonly long long cost
    cdef public long long work
    cdef Routes _routes
    cdef Task _task
    cdef Numbers _numbers
    cdef Measure _measure
    cdef State _state
    cdef Meter _meter
    cdef Rows _axioms_of
    cdef IntList _effects
    cdef long long[::1] _code
    cdef int[::1] _is_pursued
    cdef int _position, _missing
    cdef long long _hash, _score
    cpdef bint decode(self, IntList wanted, bint may_rejoin) except -1
    cdef bint _follow(self, IntList wanted, int first, int same_from, int shift) except -1
    cdef bint _finish(self) except -1
    cpdef void commit(self)
    cdef void _seek(self, int position) noexcept
    cdef inline void _write(self, int cell, long long value) noexcept
    cdef inline int _set(self, int cell, long long old, long long value) except -1
    cdef inline void _rehash(self, int cell, long long old, long long value) noexcept
    cdef void _take_back(self, int changes) noexcept
    cdef bint _perform(self, int key, int refills) except -1
    cdef void _note(self, int key, int action)
    cdef int _choose(self, int key) except -2
    @cython.locals(least=cython.longlong)
    cdef int _best_of(self, Rows rows, int row) except -2
    @cython.locals(least=cython.longlong)
    cdef bint _achieve(self, int fact, int agent) except -1
    @cython.locals(least=cython.longlong)
    cdef bint _refill(self, int comparison) except -1
    cdef bint _go_and_apply(self, int action) except -1
    cdef bint _travel(self, int place) except -1
    cdef bint _apply_twin(self, int move) except -1
    cdef bint _apply(self, int action) except -1
    cdef inline int _find_conditional_effects(self, int action) except -1
    cdef inline int _take_effects(self, Rows effects, int row) except -1
    cdef inline bint _holds(self, int fact) except -1
    cdef bint _is_derived(self, int fact) except -1
    cdef bint _all_hold(self, IntList facts, int begin, int end) except -1

cdef long long _scrambled(long long number) noexcept
