cimport cython

from planner.grounding.propositional.operators cimport Atoms, Operators
from planner.grounding.propositional.pruning cimport Pruning
from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport Rows, ints

@cython.final
cdef class Variables:
    cdef Atoms _atoms
    cdef Operators _operators
    cdef Pruning _pruning
    cdef Meter _meter
    cdef Rows _groups_of
    cdef int[::1] negated, variable_of, can_be_empty, _is_ungroupable
    cdef Rows members
    cdef int basic
    cpdef bint are_mutex(self, int atom, int other) noexcept
    cdef void _note_condition(self, int literal) noexcept
    cdef void _find_ungroupable_atoms(self)
    cdef void _note_unsure_delete(self, int operator, int owner, int atom) noexcept
    cdef bint _rules_out(self, int operator, int atom) noexcept
    @cython.locals(atom=int)
    cdef void _cover(self, list groups)
    cdef void _add_single_atoms(self, bint derived)
    cdef void _end_variable(self)
    cdef void _find_empty_variables(self)
    cdef bint empties(self, int operator, int atom) noexcept
    cdef bint _fills(self, int operator, int variable) noexcept
