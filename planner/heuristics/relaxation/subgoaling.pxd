cimport cython

from planner.support.containers.arrays cimport IntList, Rows, grouped, ints
from planner.heuristics.relaxation.relaxed_task cimport RelaxedTask
from planner.grounding.task.numbers cimport Numbers
from planner.grounding.task.task cimport State

cdef int ALWAYS, MAX_ESTIMATE, NEVER, _MOST_REPEATS
cdef double _ROUNDING

@cython.locals(whole=int)
cdef int _ceiling(double repeats) noexcept

cdef class NumericRelaxedTask(RelaxedTask):
    cdef int _repeats_if_useless
    cdef Numbers numbers
    cdef bint _admissible
    cdef IntList _update_of
    cdef Rows achievers, _readers, _merged
    cdef int[::1] repeats, _last_achiever
    cdef double[::1] gain, largest_gain
    cdef void add_operator(self, Rows preconditions, int row, int action)
    cdef void add_operators(self)
    cdef int[::1] _futile_facts(self)
    @cython.final
    cdef void _find_readers(self)
    @cython.final
    cdef void _add_achiever(self, int action, int update, int rises, int rate)
    @cython.final
    cdef void _add_gain(self, int action, int update, int comparison)
    @cython.final
    cdef void _add_labelled(self, int action, int update, int comparison)
    @cython.final
    cdef void _index_edges(self)
    @cython.final
    cdef bint is_steady(self, int edge) noexcept
    @cython.locals(repeats=cython.longlong)
    cdef void update_costs(self, State state)
    @cython.final
    cdef int repeats_to_close(self, State state, int edge, double gap) except -1
    @cython.final
    cdef double _measured_gain(self, State state, int edge) except? -1.5
    @cython.locals(cost=int)
    @cython.final
    cdef void _share_least_cost(self, int begin, int end, double gap)
