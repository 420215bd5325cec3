cimport cython

from planner.grounding.task.numbers cimport Numbers
from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, Rows, grouped, ints
from planner.grounding.task.task cimport State, Task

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

@cython.final
cdef class AxiomUpdater:
    cdef Task _task
    cdef Meter _meter
    cdef Numbers _numbers
    cdef Rows _readers, _axioms_of, _forms_of
    cdef IntList _queue
    cdef int[::1] _is_queued, _before
    @cython.locals(waiting='int[::1]', ready=IntList, variable=int)
    cdef bint is_acyclic(self) except -1
    cdef void update(self, State state, IntList slots, IntList gained, IntList lost)
    cdef bint _is_derived(self, State state, int head) except -1
    cdef void _queue_readers(self, int fact)
    cdef void _enqueue(self, int head)
