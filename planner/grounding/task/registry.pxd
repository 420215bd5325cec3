cimport cython

from planner.grounding.task.numbers cimport Numbers
from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport Rows, ints
from planner.grounding.task.axioms cimport AxiomEvaluator
from planner.support.containers.tables cimport TupleTable
from planner.grounding.task.task cimport State, Task

cdef long long UNDEFINED

@cython.final
cdef class StateRegistry:
    cdef Task _task
    cdef Meter _meter
    cdef Numbers _numbers
    cdef AxiomEvaluator _axioms
    cdef TupleTable _table
    cdef int _first_value
    cdef int[::1] _word, _shift, _mask
    @cython.locals(variable=int)
    cdef int _lay_out_fields(self) except -1
    cpdef int count(self) noexcept
    @cython.locals(high=cython.longlong)
    cpdef void load(self, int number, State state)
    cpdef int insert(self, State state) except -1
    cdef int find(self, State state) except -2
    cdef void _pack(self, State state)
    cpdef int successor(self, int number, State state, int action) except -1
    cdef void _store(self, int slot, long long value) noexcept
    cdef void _set_all(self, Rows effects, int row) noexcept
    cdef void _set(self, int fact) noexcept
