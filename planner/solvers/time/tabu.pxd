cimport cython

from planner.support.containers.arrays cimport IntList, Rows, ints, ints_of, longs
from planner.support.meter cimport Meter

cdef long long FOREVER
cdef int _TABU_CELLS

@cython.final
cdef class DisjunctiveGraph:
    cdef int steps, tasks
    cdef long long makespan
    cdef Rows before, after
    cdef readonly long long[::1] duration, head, tail
    cdef readonly int[::1] first_task, machine, step_of, order, next, previous, _waiting
    cdef void move(self, int task, int place) noexcept
    cdef inline long long end_of(self, int task) noexcept
    cdef inline long long tail_of(self, int task) noexcept
    @cython.locals(time=cython.longlong)
    cdef inline long long head_without(self, int step, int task) noexcept
    @cython.locals(time=cython.longlong)
    cdef inline long long tail_without(self, int step, int task) noexcept
    @cython.locals(size=int)
    cdef bint schedule(self) noexcept
    cdef inline int _count_down(self, int step, int size) noexcept

@cython.final
cdef class TabuSearch:
    cdef DisjunctiveGraph _graph
    cdef Meter _meter
    cdef Rows _modes
    cdef IntList _block, _moved
    cdef long long[::1] _mode_duration, _tabu_until, _heads, _best_duration
    cdef int[::1] _best_next, _best_machine
    cdef long long _random, _turn, _last_gain, _patience, _estimate, _work
    cdef int _least_tenure, _most_tenure, _task, _place, _mode, _ties
    cdef readonly long long makespan
    cpdef void advance(self, long long work)
    cdef inline int _below(self, int bound) noexcept
    cdef void _keep(self)
    cdef void _restore(self)
    cdef inline int _cell(self, int first, int second) noexcept
    cdef inline bint _is_tabu(self, int first, int second) noexcept
    @cython.locals(step=int, following=int, link=int, count=int)
    cdef void _choose(self)
    cdef void _consider_block(self)
    @cython.locals(is_tabu=bint)
    cdef void _consider_shift(self, int source, int target)
    @cython.locals(longest=cython.longlong)
    cdef long long _longest_path(self, int before, int after) noexcept
    @cython.locals(is_open=bint)
    cdef void _consider_modes(self, int step) noexcept
    cdef inline void _offer(self, int task, int place, int mode, long long estimate, bint is_tabu) noexcept
    cdef void _apply(self) noexcept
    @cython.locals(is_forward=bint)
    cdef void _forbid_order(self, int task, int place, long long until) noexcept
