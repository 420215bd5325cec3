cimport cython

from planner.solvers.lifted.state cimport IndexedState, Schemas, mixed
from planner.support.containers.arrays cimport IntList, Rows, longs
from planner.support.containers.tables cimport TupleTable
from planner.support.meter cimport Meter

cdef int _IN_STATE, _IN_GOAL, _OF_SUBJECT, _OF_ATOM

@cython.final
cdef class Signatures:
    cdef long long[::1] whole, as_subject
    cdef IndexedState _state
    cdef void _set_apart(self, Rows rows) noexcept
    cdef int subject_of(self, int atom) noexcept
    cdef int _objects_in(self, int atom) noexcept
    cdef void toggle(self, int atom) noexcept
    @cython.locals(is_own=bint, column=int, other=int, own=int, code=cython.longlong)
    cdef void _add(self, int atom, int salt) noexcept

@cython.final
cdef class LiftedNovelty:
    cdef Rows _differences
    cdef Signatures _signatures
    cdef Meter _meter
    cdef long long _longest_for_pairs, _most_seen
    cdef TupleTable _seen, _counted
    cdef IntList _counts, _subjects
    @cython.locals(uses_pairs=bint, novelty=int)
    cdef int width(self, int node, int parent, int unmet, Rows changes, int step) except -1
    cdef bint _is_unseen(self, int unmet, int one, int other) except -1
    @cython.locals(feature=cython.longlong)
    cdef int repeats(self, int unmet, Rows changes, int step) except -1
    @cython.locals(least=int, bits=int)
    cdef int rarity(self, int node, int unmet) except -1
    cdef int _count(self, long long code) except -1
