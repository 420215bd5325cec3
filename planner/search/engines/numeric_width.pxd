cimport cython

from planner.support.containers.arrays cimport IntList, ints
from planner.support.containers.open_list cimport Alternation
from planner.support.containers.tables cimport TupleTable
from planner.support.meter cimport Meter
from planner.search.base cimport Search
from planner.grounding.task.numbers cimport Numbers
from planner.grounding.task.task cimport State

cdef int _LARGEST_GAP, _BY_FACT, _BY_STATE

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

cdef class NumericWidth(Search):
    cdef Numbers _numbers
    cdef Alternation _queues
    cdef Records _by_fact, _by_state
    cdef IntList _repeats, _least_gap, _is_expanded
    cdef int[::1] _can_jump
    cdef long long _turns
    cdef int _oldest
    cdef int _longest_jump, _turns_for_each_oldest
    cdef int _oldest_open(self) noexcept
    @cython.locals(is_linear=bint)
    cdef void _find_jumps(self)
    cpdef void step(self)
    @cython.locals(most=cython.longlong)
    cdef void _jump(self, int node, int action)
    cdef void _add_child(self, int node, int child, int action, int repeats)
    cdef int _gap(self, State state) except -1
    @cython.locals(is_new=bint)
    cdef bint _is_new_by_fact(self, State state, int least_gap) except -1
    @cython.locals(code=cython.longlong)
    cdef bint _is_new_by_state(self, State state) except -1
    cdef list path_to(self, int node)
