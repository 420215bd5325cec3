cimport cython

from planner.support.containers.arrays cimport IntList, Rows, ints
from planner.support.containers.open_list cimport Alternation
from planner.support.containers.tables cimport TupleTable
from planner.support.meter cimport Meter
from planner.search.base cimport Search
from planner.grounding.task.numbers cimport Numbers
from planner.grounding.task.simulator cimport Simulator
from planner.grounding.task.task cimport State, Task

cdef long long _LARGEST_GAP
cdef int _BY_FACT, _BY_STATE, _BY_DISTANCE, _LEVELS, _LEVELS_IN_A_CELL

@cython.final
cdef class Records:
    cdef TupleTable contexts
    cdef Numbers _numbers
    cdef Meter _meter
    cdef IntList _watched
    cdef double[::1] _current, _best
    cdef Py_ssize_t _most_rows
    cdef void load(self, State state)
    @cython.locals(is_record=bint)
    cdef bint breaks_record(self) except -1

@cython.final
cdef class Distances:
    cdef Task _task
    cdef Meter _meter
    cdef Numbers _numbers
    cdef Rows _achievers
    cdef bint is_worthwhile
    cdef TupleTable _cells
    cdef IntList _visits
    @cython.locals(least=double)
    cdef int level(self, State state) except -1
    cdef double _distance(self, State state, int action) except -1
    cdef int visit(self, int facts, int level) except -1

cdef class NumericWidth(Search):
    cdef Distances _distances
    cdef Simulator _simulator
    cdef int _held_steps
    cdef Numbers _numbers
    cdef Alternation _queues
    cdef Records _by_fact, _by_state
    cdef IntList _repeats, _least_gap, _is_expanded, _partial_steps
    cdef bint _has_jumps
    cdef int[::1] _can_jump
    cdef long long _turns
    cdef int _oldest
    cdef int _longest_jump, _turns_for_each_oldest
    cdef int _oldest_open(self) noexcept
    @cython.locals(is_linear=bint)
    cdef void _find_jumps(self)
    @cython.locals(is_partial=bint)
    cpdef void step(self)
    @cython.locals(most=cython.longlong)
    cdef bint _jump(self, int node, int action) except -1
    @cython.locals(fewest=cython.longlong)
    cdef long long _repeats_for_a_goal(self, int action) except? -1
    cdef void _repeat(self, int node, int action, long long times)
    cdef void _hold(self, int node, int action)
    cdef void _add_child(self, int node, int child, int action, int repeats, bint is_partial)
    cdef int _gap(self, State state) except -1
    @cython.locals(is_new=bint)
    cdef bint _is_new_by_fact(self, State state, int least_gap) except -1
    @cython.locals(code=cython.longlong)
    cdef int _hash_of_facts(self, State state) noexcept
    cdef list path_to(self, int node)
