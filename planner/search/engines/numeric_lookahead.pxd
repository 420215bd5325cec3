cimport cython

from planner.support.containers.arrays cimport IntList, ints
from planner.heuristics.relaxation.numeric_hff cimport NumericHFF
from planner.search.engines.lookahead cimport Lookahead
from planner.search.engines.descent cimport Descent
from planner.grounding.task.numbers cimport Numbers
from planner.grounding.task.task cimport State

cdef class NumericLookahead(Lookahead):
    cdef NumericHFF _counted
    cdef Numbers _numbers
    cdef Descent _descent
    cdef int _most_steps
    cdef int[::1] _left
    cdef State _saved
    @cython.locals(action=int)
    cdef void run(self, State state, IntList goals, IntList choices)
    cdef bint _is_useful(self, State state, int edge) noexcept
    @cython.final
    cdef bint _is_due(self, State state, int edge) noexcept
    @cython.final
    cdef bint _take_ready_step(self, State state) except -1
    @cython.final
    cdef bint _applies(self, State state, int edge) except -1
    @cython.final
    cdef void _repeat(self, State state, int edge)
    @cython.final
    cdef bint _reach_goals(self, State state, IntList goals) except -1
    @cython.final
    cdef bint _reach_step(self, State state) except -1
    @cython.final
    cdef void _aim_at(self, int fact)
    @cython.final
    cdef bint _all_hold(self, State state, IntList facts) noexcept
    @cython.final
    cdef bint _descend(self, State state, bint must_finish) except -1
