cimport cython

from planner.support.containers.arrays cimport IntList, LongList, ints
from planner.support.containers.open_list cimport Alternation
from planner.heuristics.relaxation.hff cimport HFF
from planner.search.base cimport Search
from planner.grounding.task.simulator cimport Simulator
from planner.solvers.time.arrivals cimport Arrivals
from planner.solvers.time.network cimport TemporalNetwork
from planner.solvers.time.step_table cimport StepTable

cdef long long FOREVER, MAX_COST
cdef double _NO_BOUND
cdef int DEAD_END, END, GUARD, START, _ALL, _PREFERRED, _FITS, _FAILS, _NEEDS_TIE, _DEEPEST

cdef class TimedSearch(Search):
    cdef readonly TemporalNetwork network
    cdef public IntList goals
    cdef public Arrivals guide, oracle
    cdef public int banned
    cdef public double bound, value
    cdef public bint goes_deep, is_complete, may_tie, trusts_oracle, has_refused_overlap, has_lacked_time, lists_paths
    cdef StepTable _table
    cdef object _valuation
    cdef double _time_weight, _cost_weight, _least_value
    cdef HFF _hff
    cdef Simulator _simulator
    cdef long long _random, _empty, _step_cost
    cdef int[::1] _has_fit
    cdef int _boost, _round, _best_h
    cdef bint _is_tied
    cdef IntList _seen_in, _state_of, _depth, _ties, _path, _way, _edge_parent, _edge_step
    cdef LongList _best_score, _least, _most, _cost, _time, _checkpoints
    cdef Alternation _queues
    cdef list _last_resort
    cdef dict _profiles, _overruns
    @cython.locals(step=int)
    cpdef void restart(self, list prefix, bint expands=*)
    @cython.locals(parent=int)
    cpdef void step(self)
    cdef void _visit(self, int parent, int step, bint is_last_resort)
    cdef void _postpone(self, int parent, int step)
    cdef int _expanded_above(self, int node) noexcept
    cdef int _last_node(self) noexcept
    cdef long long _cost_after(self, int node) noexcept
    cdef int _take_or_wait(self, int step, bint may_tie) except -1
    @cython.locals(step=int)
    cdef bint _take_timed_step(self, int slot) except -1
    cdef int _take(self, int step, bint may_tie, bint may_be_late) except -1
    cdef bint _invariants_hold(self, int step) except -1
    cdef bint _invariant_holds(self, int instance) except -1
    cdef int _add_node(self, int parent, int step) except -1
    cdef void _go_to(self, int node)
    cdef bint _minds_time(self) except -1
    cdef double _least_value_at(self, long long makespan, long long cost) noexcept
    cdef bint _is_new(self, int number) except -1
    cdef bint _is_undominated(self, int number, long long cost) except -1
    cdef bint _reaches_goal(self, int node) except -1
    @cython.locals(h=int)
    cdef void _expand(self, int node, bint is_last_resort)
    @cython.locals(step=int, time=cython.longlong)
    cdef void _enqueue(self, int node, int h, HFF hff)
    cdef long long _time_as_stand_in(self, int step, HFF hff) except *

cdef bint _dominates(dict old, dict young) except -1
