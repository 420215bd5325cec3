cimport cython

from planner.grounding.propositional.operators cimport Atoms, Operators
from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, ints

@cython.final
cdef class Pruning:
    cdef Atoms _atoms
    cdef Operators _operators
    cdef Meter _meter
    cdef IntList _agenda
    cdef readonly IntList without_cost
    cdef readonly int[::1] reached, relevant, fires, needed
    cdef int[::1] _unmet, _first_effect, _next_effect
    cdef bint varies(self, int atom) noexcept
    cpdef bint is_kept(self, int atom) noexcept
    cdef bint takes_part(self, int operator) noexcept
    cdef void _forward(self)
    cdef void _reach(self, int literal)
    cdef void _count_down(self, int operator)
    @cython.locals(literal=int, achieves_literal=bint)
    cpdef void regress(self, goal)
    cpdef void require(self, int operator)
    cdef void _want(self, int literal)
    cdef void _want_condition(self, int operator, int negate)
