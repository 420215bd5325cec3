cimport cython

from planner.grounding.task.numbers cimport Numbers
from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, ints, longs
from planner.grounding.task.axioms cimport AxiomEvaluator, AxiomUpdater
from planner.grounding.task.task cimport State, Task

@cython.final
cdef class Simulator:
    cdef readonly IntList gained, lost
    cdef Task _task
    cdef Meter _meter
    cdef Numbers _numbers
    cdef AxiomEvaluator _axioms
    cdef AxiomUpdater _updater
    cdef IntList _effects, _updated
    cdef long long[::1] _old_values
    cdef int[::1] _before
    cpdef void start(self, State state)
    cpdef bint applies(self, State state, int action) except -1
    cpdef long long cost_in(self, State state, int action) noexcept
    cdef void _update(self, Numbers numbers, State state, int action)
    cpdef void apply(self, State state, int action)
    cpdef void undo(self, State state) noexcept
    cdef void _set(self, State state, int fact)
    cdef void _derive(self, State state)
