cimport cython

from planner.grounding.datalog.joins cimport AtomTemplate
from planner.grounding.propositional.operators cimport Operators, LiteralTemplates
from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, LongList, ints
from planner.support.containers.tables cimport TupleTable

cdef long long MAX_COST

@cython.final
cdef class Instantiator:
    cdef readonly Operators operators
    cdef readonly object cost_scale
    cdef object _database, _atoms, _residuals, _residual
    cdef Meter _meter
    cdef dict _functions
    cdef list _variables, _cost_terms
    cdef IntList _binding
    cdef LiteralTemplates _condition, _effect
    cdef bint _may_split, _is_axiom
    cdef long long _fixed_cost
    cdef AtomTemplate _parent
    cdef int[::1] _action_of_row
    @cython.locals(alternative=tuple)
    cdef void _instantiate(self, int schema, TupleTable bindings)
    cdef list _alternatives(self)
    @cython.locals(template=AtomTemplate, values=LongList)
    cdef long long _cost(self) noexcept
