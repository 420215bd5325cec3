cimport cython

from planner.support.containers.arrays cimport IntList, ints
from planner.heuristics.relaxation.subgoaling cimport NumericRelaxedTask
from planner.heuristics.relaxation.hff cimport HFF
from planner.grounding.task.numbers cimport Numbers
from planner.grounding.task.task cimport State

cdef int DEAD_END, MAX_ESTIMATE, _MOST_REPEATS

cdef class NumericHFF(HFF):
    cdef NumericRelaxedTask graph
    cdef readonly int[::1] count
    cdef int[::1] is_supply, _is_unsteady
    cdef Numbers _numbers
    cdef int _rounds, _supported
    cdef double[::1] _net
    @cython.locals(count=cython.longlong, total=cython.longlong)
    cdef int evaluate_for(self, State state, IntList goals, IntList choices) except -1
    @cython.final
    cdef void _forget_counts(self) noexcept
    @cython.final
    cdef void _support_wanted(self)
    @cython.final
    cdef void _use(self, int edge, int count)
    @cython.locals(is_short=bint, gain=double)
    @cython.final
    cdef bint _add_supplies(self, State state, IntList goals) except -1
    @cython.final
    cdef bint _supply(self, State state, int fact, double allowance) except -1
    @cython.locals(repeats=cython.longlong, cost=cython.longlong, least=cython.longlong)
    @cython.final
    cdef int _cheapest_producer(self, State state, int comparison, double gap) except -2
