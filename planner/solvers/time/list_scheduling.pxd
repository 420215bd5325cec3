cimport cython

from planner.grounding.task.task cimport State
from planner.improvement.plan_search.records cimport Measure, Record
from planner.support.containers.arrays cimport IntList, LongList, Rows, ints, longs

cdef long long FOREVER
cdef double inf
cdef int _FIRST_WAITS, _LAST_WAITS, _FIRST_MARKS, _LAST_MARKS, _USES, _TERMS, _DEADLINES, _ROWS

@cython.final
cdef class Profiles:
    cdef long long work
    cdef Py_ssize_t _capacity, _count
    cdef long long[::1] _times, _levels
    cdef int[::1] _size
    cdef void clear(self, Py_ssize_t count, Py_ssize_t steps)
    cdef inline Py_ssize_t _cell_at(self, int resource, long long time) noexcept
    cdef long long earliest(self, int resource, long long start, long long duration, long long room) noexcept
    cdef void take(self, int resource, long long start, long long end, long long amount) noexcept
    cdef inline Py_ssize_t _split(self, int resource, long long time) noexcept

cdef class ListScheduler(Measure):
    cdef object _source
    cdef long long _gap, _late, _makespan, _accepted
    cdef double _per_tick, _per_cost, _per_late_tick, _agents_share, _cost, _least_weight
    cdef int[::1] _number_of
    cdef Rows _rows
    cdef LongList _amounts, _duration, _fixed_at, _slots, _due, _first_due, _agent_ends
    cdef LongList _starts, _ends, _current_starts
    cdef IntList _agent, _is_helper, _is_new, _numbers
    cdef public double per_new_step
    cdef Profiles _profiles
    cdef int _resources, _new_steps, _last, _latest
    cdef bint _has_deadlines
    cpdef int number(self, int action) except -1
    @cython.locals(varying=double)
    cdef long long duration(self, State state, int action)
    @cython.locals(mean=double, squares=double, energy=double, paid=double)
    cdef double of(self, Record current, Record trial, long long cost, double limit) except? -1.5
    cdef void accept(self, Record current)
    cpdef long long start_of(self, int step) noexcept
    @cython.final
    cdef void _charge(self) noexcept
    @cython.final
    cdef void _reset(self, int steps)
    @cython.final
    @cython.locals(time=cython.longlong)
    cdef inline long long _wait(self, int row) noexcept
    @cython.final
    cdef long long _earliest(self, int number, long long duration) noexcept
    @cython.final
    cdef void _place(self, int number, long long start, long long duration) noexcept
    @cython.final
    @cython.locals(late=cython.longlong)
    cdef inline long long _mark(self, int row, long long time) noexcept
    @cython.final
    cdef void _find_critical_path(self, int step)
    @cython.final
    cdef bint _share_a_resource(self, int one, int other) noexcept
