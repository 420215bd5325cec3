cimport cython

from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, Rows, grouped, ints
from planner.support.containers.bitsets cimport BitSets
from planner.support.containers.tables cimport TupleTable
from planner.grounding.task.task cimport State, Task

@cython.final
cdef class Projection:
    cdef readonly IntList pattern, multiplier, goals, actions, label_of, loops, tree
    cdef readonly long long states
    cdef readonly Rows sources
    cdef int[::1] label
    cdef void define(self, int states, IntList tree, IntList source, IntList action, IntList end)
    cdef void connect(self, IntList source, IntList label, IntList end)
    @cython.locals(node=int)
    cdef int leaf(self, State state) noexcept
    cpdef int number(self, State values, State state) noexcept

@cython.final
cdef class Projector:
    cdef Task _task
    cdef Meter _meter
    cdef readonly int[::1] domain_size
    cdef readonly Rows changers
    cdef int[::1] _value, _fact, _place, _step, _is_listed
    cdef Rows _goal, _needs
    cdef BitSets _compatible
    @cython.locals(state=int)
    cdef int[::1] _spurious_states(self, Projection projection)
    cdef IntList _source, _target, _label, _effects, _outcomes
    @cython.locals(facts=IntList)
    cdef void _number_values(self)
    cdef void _find_changers(self)
    cpdef void abstract(self, State state, State values) noexcept
    @cython.locals(variable=int, codes=cython.longlong, projection=Projection)
    cpdef Projection project(self, tuple pattern, int most)
    @cython.locals(labels=TupleTable)
    cdef TupleTable _group_actions(self, Projection projection)
    cdef int _code(self, Rows facts, int row) noexcept
    @cython.locals(total=cython.longlong)
    cdef long long _count_transitions(self, Projection projection, TupleTable labels)
    cdef void _multiply_out(self, Projection projection, int condition, int effect)
    @cython.locals(labels=TupleTable)
    cdef bint _build(self, Projection projection, int most) except -1
    cdef void _find_effects(self, int action)
    cdef bint _add_transitions(self, Projection projection, TupleTable labels, int most) except -1
    @cython.locals(may_happen=bint, is_certain=bint)
    cdef void _branch(self, int transition)
    cdef int _after(self, int state, int effect) noexcept
    cdef int _with(self, int state, int fact) noexcept
