cimport cython

from planner.heuristics.relaxation.exploration cimport MonotoneQueue
from planner.run.meter cimport Meter
from planner.containers.arrays cimport IntList, Rows, grouped, ints
from planner.task.task cimport State, Task

cdef int DEAD_END, MAX_ESTIMATE

@cython.final
cdef class JustificationGraph:
    cdef Task _task
    cdef Meter _meter
    cdef int goal, _truth
    cdef Rows preconditions, achievers, _effects, _watchers, _operators_of
    cdef IntList action
    cdef int[::1] full_cost, cost, h_max, unmet, supporter
    cdef int[::1] _is_needed, _all_unmet, _height, _ready
    cdef MonotoneQueue _queue
    @cython.locals(facts=IntList)
    cdef void _add_operators(self)
    cdef void _push_effect(self, Rows effects, int row)
    cdef void _end_operator(self, int action)
    cdef void _index(self)
    @cython.locals(ready=Py_ssize_t, fact=int)
    cdef void explore(self, State state)
    @cython.locals(fact=int)
    cdef void discount(self, IntList actions, int amount)
    cdef inline int _costliest_precondition(self, int operator, int costliest) noexcept
    cdef inline void _support(self, int operator, int fact) noexcept
    cdef inline void _relax(self, int operator) noexcept
