cimport cython

from planner.grounding.propositional.operators cimport Atoms, Operators
from planner.grounding.propositional.pruning cimport Pruning
from planner.grounding.finite_domain.variables cimport Variables
from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, Rows, grouped, ints
from planner.grounding.task.task cimport Task

@cython.final
cdef class Encoder:
    cdef Atoms _atoms
    cdef Operators _operators
    cdef Pruning _pruning
    cdef Variables _variables
    cdef Meter _meter
    cdef Task _task
    cdef int[::1] _fact, _last_added
    cdef readonly IntList sources, atom_of
    @cython.locals(atom=int, literal=int)
    cpdef void encode(self, Task task, tuple goal, list groups)
    cdef void _number_facts(self)
    cdef int _new_fact(self, int variable, int atom) except -1
    cdef void _add_action(self, int action, Rows parts)
    cdef bint _is_certain(self, int operator) noexcept
    cdef void _add_conditional_effect(self, int operator, bint adds)
    cdef void _push_condition(self, int operator, int owner, Rows rows)
    cdef void _push_effect(self, int operator, bint adds, Rows rows)
    @cython.locals(overridden=bint)
    cdef void _drop_idle_effects(self, int adds_end)
    @cython.locals(literal=int)
    cpdef list facts_of(self, literals)
