cimport cython

from planner.support.containers.arrays cimport IntList, Rows, ints
from planner.support.containers.bitsets cimport bit_count
from planner.solvers.lifted.effects cimport Effects
from planner.solvers.lifted.state cimport IndexedState, Matcher, Schemas
from planner.support.meter cimport Meter

cdef int _UNSOLVED

@cython.final
cdef class Backchainer:
    cdef readonly Rows actions
    cdef readonly bint is_partial, has_spared
    cdef readonly IntList is_pursued, needs, is_settled
    cdef Matcher _matcher
    cdef IndexedState _state
    cdef Schemas _schemas
    cdef Effects _effects
    cdef Meter _meter
    cdef int _most_open_preconditions, _harm_to_needed, _harm_to_settled, _state_candidates
    cdef int _static_candidates, _tries_for_a_candidate, _misfits_for_a_candidate
    cdef int _round, _era, _width
    cdef long long _version
    cdef bint _spares, _may_be_alive
    cdef IntList _seen_in, _dead_in, _cost, _supporter, _watcher, _head, _unsolved, _sum, _harm
    cdef IntList _watching, _next_watcher, _queue, _solved, _false, _open
    cdef int[::1] _is_open
    cpdef void make_room(self)
    @cython.locals(position=int, is_known=bint)
    cpdef int supporter(self, int literal, int width, bint spares, long long work) except -2
    cpdef list missing(self, int action)
    cdef void _see(self, int literal)
    cdef bint _is_wanted(self, int literal) noexcept
    cdef void _expand(self, int literal)
    @cython.locals(is_bound=bint, pattern=int, size=int)
    cdef void _add_candidates(self, int literal, int schema)
    @cython.locals(is_circular=bint)
    cdef bint _is_ruled_out(self, int row, int head) except -1
    cdef int _literal_of(self, int row) except -1
    cdef void _match(self, int literal, int schema, long long most)
    cdef bint _find_false_preconditions(self, int schema) except -1
    cdef bint _is_circular(self, int head) noexcept
    @cython.locals(harm=int, achieves=bint, is_defined=bint)
    cdef int _harm_of(self, int head) except -2
    cdef void _add_candidate(self, int head, int harm)
    cdef inline void _add_cost(self, int action, int literal) noexcept
    cdef void _offer(self, int action)
    @cython.locals(position=int)
    cdef void _propagate(self)
