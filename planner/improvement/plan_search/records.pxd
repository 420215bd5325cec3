cimport cython

from planner.grounding.task.task cimport State
from planner.support.containers.arrays cimport IntList, LongList

@cython.final
cdef class Record:
    cdef readonly IntList keys, action, place, first_step, first_change, steps, cell
    cdef readonly LongList cost_before, hash_before, duration, before, after
    cdef readonly int offset
    cdef readonly long long cost
    cdef void begin(self, int offset, long long cost, long long code)
    cdef Py_ssize_t _room
    @cython.locals(whole=IntList, wide=LongList)
    cdef void _make_room(self)
    cdef inline void _mark(self, long long cost, long long code) noexcept
    cdef int add_key(self, int key, int action, int place, long long cost, long long code) except -1
    cdef int add_step(self, int action, long long duration) except -1
    cdef int log(self, int cell, long long before, long long after) except -1
    cdef void drop_pending(self) noexcept
    cdef void _cut_at(self, int keys) noexcept
    cdef void continue_with(self, Record ending, long long cost)
    cdef int key_of_step(self, int step) noexcept

cdef class Measure:
    cdef public bint is_timed, wants_goals
    cdef readonly double value, unit
    cdef long long work
    cdef IntList critical, blocker
    cdef long long duration(self, State state, int action)
    cdef double of(self, Record current, Record trial, long long cost, double limit) except? -1.5
    cdef void accept(self, Record current)
    cpdef long long start_of(self, int step) noexcept
