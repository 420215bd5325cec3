cimport cython

from planner.heuristics.relaxation.hff cimport HFF
from planner.heuristics.relaxation.relaxed_task cimport RelaxedTask
from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, Rows, ints
from planner.grounding.task.simulator cimport Simulator
from planner.grounding.task.successors cimport SuccessorGenerator
from planner.grounding.task.task cimport State, Task

cdef int _then(int rank, int tie_breaker, int levels) noexcept

cdef class Lookahead:
    cdef IntList path, passed, _pending, _applicable
    cdef Task _task
    cdef Meter _meter
    cdef HFF _hff
    cdef RelaxedTask _graph
    cdef Simulator _simulator
    cdef SuccessorGenerator _successors
    cdef int _most_repairs
    cdef Rows _groups_of
    cdef int[::1] _need, _demand, _urgency, _is_choice, _is_goal
    cdef void run(self, State state, IntList goals, IntList choices)
    @cython.locals(key=Py_ssize_t)
    @cython.final
    cdef void _take_relaxed_plan(self)
    @cython.final
    cdef void _count_goals(self, IntList goals, IntList choices, int change) noexcept
    @cython.final
    cdef void _count_preconditions(self, int edge, int change) noexcept
    @cython.final
    cdef int _next_step(self, State state) except -2
    @cython.final
    cdef bint _should_wait(self, int edge) noexcept
    @cython.final
    cdef int _repair(self, State state) except -2
    @cython.final
    cdef int _repair_rank(self, State state, int action) noexcept
    @cython.final
    cdef bint _drop_finished(self, State state, int applied) noexcept
    cdef bint _is_useful(self, State state, int edge) noexcept
    @cython.final
    cdef bint _is_missing(self, State state, int fact) noexcept
    @cython.final
    cdef void _apply(self, State state, int action)
