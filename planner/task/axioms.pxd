cimport cython

from planner.task.numbers cimport Numbers
from planner.run.meter cimport Meter
from planner.containers.arrays cimport Rows, ints
from planner.task.task cimport State, Task

@cython.final
cdef class AxiomEvaluator:
    cdef Task _task
    cdef Meter _meter
    cdef Numbers _numbers
    cdef Rows _readers
    cdef int[::1] _unmet, _agenda
    cdef Py_ssize_t _agenda_size
    cdef void derive(self, State state)
    cdef void _schedule(self, int fact) noexcept
    cdef void _fire(self, int axiom, State state) noexcept
    cdef void _propagate(self, State state) noexcept
    cdef inline bint _is_met(self, int axiom, State state) except -1
