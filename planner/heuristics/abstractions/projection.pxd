cimport cython

from planner.run.meter cimport Meter
from planner.containers.arrays cimport IntList, Rows, grouped, ints
from planner.containers.tables cimport TupleTable
from planner.task.task cimport State, Task

@cython.final
cdef class Projection:
    cdef readonly IntList pattern, multiplier, goals, actions, label_of, loops
    cdef readonly long long states
    cdef readonly Rows sources
    cdef int[::1] label
    cpdef int number(self, State values) noexcept

@cython.final
cdef class Projector:
    cdef Task _task
    cdef Meter _meter
    cdef readonly int[::1] domain_size
    cdef readonly Rows changers
    cdef int[::1] _value, _place, _is_listed
    cdef Rows _goal
    cdef IntList _source, _target, _label
    @cython.locals(facts=IntList)
    cdef void _number_values(self)
    cdef void _find_changers(self)
    cpdef void abstract(self, State state, State values) noexcept
    @cython.locals(variable=int, codes=cython.longlong, projection=Projection)
    cpdef Projection project(self, tuple pattern)
    @cython.locals(labels=TupleTable)
    cdef TupleTable _group_actions(self, Projection projection)
    cdef int _code(self, Rows facts, int row) noexcept
    @cython.locals(total=cython.longlong)
    cdef long long _count_transitions(self, Projection projection, TupleTable labels)
    cdef void _multiply_out(self, Projection projection, int condition, int effect)
    cdef void _add_transitions(self, Projection projection, TupleTable labels)
