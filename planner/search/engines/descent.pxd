cimport cython

from planner.support.containers.arrays cimport IntList, Rows, longs
from planner.heuristics.relaxation.subgoaling cimport NumericRelaxedTask
from planner.support.meter cimport Meter
from planner.grounding.task.numbers cimport Numbers
from planner.grounding.task.simulator cimport Simulator
from planner.grounding.task.task cimport State, Task

cdef double _LEAST_PROGRESS

@cython.final
cdef class Descent:
    cdef IntList targets, keep, path
    cdef Task _task
    cdef Meter _meter
    cdef NumericRelaxedTask _graph
    cdef Numbers _numbers
    cdef Simulator _simulator
    cdef Rows _readers
    cdef long long _breakouts, _few_targets, _clock
    cdef double _best_progress
    cdef double[::1] _weight, _gap
    cdef long long[::1] _comparison_seen, _action_seen
    @cython.locals(is_done=bint)
    cdef bint run(self, State state, int most_steps, bint must_finish) except -1
    cdef double _unit(self, int comparison) except? -1.5
    cdef void _break_out(self)
    @cython.locals(fails=bint)
    cdef bint _measure_gaps(self, State state) except -1
    @cython.locals(has_achiever=bint)
    cdef int _best_action(self, State state, bint must_finish) except -2
    cdef bint _can_use(self, State state, int edge) except -1
    cdef double _progress(self, State state, int action) except? -1.5
    cdef void _sweep(self, State state, int best, int most_steps)
    cdef bint _gains_most(self, State state, int action) except -1
    cdef void _step(self, State state, int action)
    cdef void _repeat(self, State state, int action, int most_steps)
