cimport cython

from planner.solvers.lifted.effects cimport Effects
from planner.solvers.lifted.novelty cimport LiftedNovelty, Signatures
from planner.solvers.lifted.state cimport IndexedState, Matcher
from planner.support.containers.arrays cimport IntList, Rows
from planner.support.containers.open_list cimport Alternation
from planner.support.containers.tables cimport RowTable
from planner.support.meter cimport Meter

cdef int _BY_WIDTH, _BY_REPEATS, _BY_RARITY, _NOT_NOVEL, _MOST_REPEATS

@cython.final
cdef class LiftedWidth:
    cdef int _first_successors
    cdef readonly bint finished
    cdef readonly list plan
    cdef readonly Rows differences
    cdef Matcher _matcher
    cdef Effects _effects
    cdef IndexedState _state
    cdef Signatures _signatures
    cdef LiftedNovelty _novelty
    cdef Meter _meter
    cdef Alternation _open
    cdef RowTable _states
    cdef Rows _actions, _changes
    cdef IntList _parent, _depth, _unmet, _share, _goal_weight
    cdef long long _loaded, _goals
    cdef void _add_goal(self, int literal) noexcept
    cpdef bint advance(self, long long work) except -1
    @cython.locals(is_partial=bint)
    cdef void _expand(self, int node)
    cdef void _load(self, int node)
    cdef void _flip(self, Rows atoms, int row)
    cdef void _add_child(self, int node)
    cdef void _push_differences(self, int parent)
    cdef void _queue_children(self, int node)
    cdef void _push(self, int queue, int novelty, int tie, int entry)
    cdef void _succeed(self, int node)
