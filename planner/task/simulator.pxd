cimport cython

from planner.run.meter cimport Meter
from planner.containers.arrays cimport IntList, ints
from planner.task.axioms cimport AxiomEvaluator
from planner.task.task cimport State, Task

@cython.final
cdef class Simulator:
    cdef readonly IntList gained, lost
    cdef Task _task
    cdef Meter _meter
    cdef AxiomEvaluator _axioms
    cdef IntList _effects
    cdef int[::1] _before
    cpdef void start(self, State state)
    cpdef void apply(self, State state, int action)
    cpdef void undo(self, State state) noexcept
    cdef void _set(self, State state, int fact)
    cdef void _derive(self, State state)
