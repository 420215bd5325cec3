cimport cython

from planner.grounding.propositional.operators cimport Atoms, Operators
from planner.grounding.propositional.pruning cimport Pruning
from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, Rows, grouped, ints
from planner.support.containers.tables cimport TupleTable

@cython.final
cdef class BalanceProver:
    cdef Atoms _atoms
    cdef Operators _operators
    cdef Meter _meter
    cdef int[::1] _group, _group_stamp, _first_position
    cdef int _stamp
    cdef list _predicates
    cdef Rows _parts, _adders, _initial_atoms
    cdef readonly Rows kept_atoms
    cdef IntList _positions, _true_at_start
    cdef TupleTable _keys
    cdef readonly int threat, threatened_atom
    cdef void _index(self, Pruning pruning)
    @cython.locals(predicate=int)
    cpdef list groups(self)
    @cython.locals(predicate=int)
    cdef void _select(self, candidate)
    cdef int _group_of(self, int atom) except -2
    @cython.locals(predicate=int)
    cdef bint _count_initial(self) except -1
    @cython.locals(predicate=int)
    cdef bint _all_balanced(self, int samples) except -1
    @cython.locals(consumed=bint)
    cdef bint _is_balanced(self, int operator, int atom) except -1
    cdef int _required(self, int operator, int group, int held) except -3
    cdef bint _adds_rival(self, int operator, int group, int atom) except -1
    cdef bint _excludes(self, int operator, int held, int other) except -1
    cdef bint _implies(self, int operator, int other) noexcept
