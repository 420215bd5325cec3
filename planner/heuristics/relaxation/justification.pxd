cimport cython

from planner.heuristics.relaxation.exploration cimport MonotoneQueue
from planner.heuristics.relaxation.operators cimport DeleteRelaxation
from planner.support.containers.arrays cimport IntList, Rows, grouped, ints
from planner.grounding.task.task cimport State

cdef int DEAD_END, MAX_ESTIMATE

cdef class JustificationGraph(DeleteRelaxation):
    cdef int goal, _truth, _first_repeated
    cdef double[::1] repeats
    cdef Rows preconditions, achievers, _effects, _watchers, _operators_of
    cdef IntList action
    cdef int[::1] full_cost, cost, h_max, unmet, supporter
    cdef int[::1] _all_unmet, _height, _ready
    cdef MonotoneQueue _queue
    cdef void _build(self)
    cdef void add_operator(self, Rows preconditions, int row, int action)
    @cython.final
    cdef void _index(self)
    @cython.locals(ready=Py_ssize_t, fact=int)
    @cython.final
    cdef void explore(self, State state)
    @cython.locals(fact=int)
    @cython.final
    cdef void discount(self, IntList actions, int amount)
    @cython.final
    cdef inline int _costliest_precondition(self, int operator, int costliest) noexcept
    @cython.final
    cdef inline void _support(self, int operator, int fact) noexcept
    @cython.final
    cdef inline void _relax(self, int operator) noexcept
    @cython.final
    cdef inline int cost_of(self, int operator) noexcept
