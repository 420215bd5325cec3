cimport cython

from planner.support.containers.arrays cimport IntList, Rows
from planner.support.containers.open_list cimport OpenList
from planner.support.containers.tables cimport RowTable, TupleTable
from planner.solvers.lifted.state cimport IndexedState, Matcher
from planner.support.meter cimport Meter

cdef int _NOT_NOVEL

@cython.final
cdef class LiftedWidth:
    cdef int _longest_for_pairs, _first_successors
    cdef readonly bint finished
    cdef readonly list plan
    cdef readonly Rows differences
    cdef Matcher _matcher
    cdef IndexedState _state
    cdef Meter _meter
    cdef OpenList _open
    cdef RowTable _states
    cdef TupleTable _seen
    cdef Rows _actions
    cdef IntList _parent, _depth, _unmet, _share, _goal_weight
    cdef long long _loaded, _goals, _most_seen
    cdef void _add_goal(self, int literal) noexcept
    cpdef bint advance(self, long long work) except -1
    @cython.locals(is_partial=bint)
    cdef void _expand(self, int node)
    cdef void _toggle(self, int node)
    cdef void _add_child(self, int node)
    cdef void _push_differences(self, int parent)
    @cython.locals(uses_pairs=bint, novelty=int)
    cdef int _novelty(self, int node, int parent) except -1
    cdef bint _is_unseen(self, int node, int one, int other) except -1
    cdef void _push(self, int node, int novelty)
    cdef void _succeed(self, int node)
