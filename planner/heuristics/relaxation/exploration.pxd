cimport cython

from planner.heuristics.relaxation.relaxed_task cimport RelaxedTask
from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, Rows, ints, longs
from planner.grounding.task.task cimport State

cdef int DEAD_END, MAX_ESTIMATE, _GOAL, _CHOICE

@cython.final
cdef class MonotoneQueue:
    cdef long long key, _highest, _entries, _heap_size
    cdef int[::1] _top, _item, _below
    cdef long long[::1] _heap
    cdef void clear(self) noexcept
    cdef inline void push(self, long long key, int item) noexcept
    cdef inline int pop(self) noexcept
    cdef void _push_heap(self, long long entry) noexcept
    @cython.locals(child=Py_ssize_t)
    cdef int _pop_heap(self) noexcept

@cython.final
cdef class Exploration:
    cdef readonly RelaxedTask graph
    cdef int[::1] cost, supporter, _role, _ready
    cdef long long[::1] _counter, _initial_counter
    cdef Meter _meter
    cdef public bint additive
    cdef public IntList delays
    cdef int nearest
    cdef readonly Rows watchers
    cdef MonotoneQueue _queue
    cdef long long _count_bits, _ceiling
    cdef void _prepare(self)
    cdef bint run(self, State state, IntList goals, IntList choices) except -1
    cdef void complete(self)
    cdef void _assign(self, IntList facts, int role) noexcept
    @cython.locals(ready=Py_ssize_t)
    cdef int _settle(self, int unsettled_goals) except -1
    cdef void _start(self, State state)
    cdef inline void _fire(self, int node, long long node_cost) noexcept
