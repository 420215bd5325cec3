cimport cython

from planner.support.containers.arrays cimport IntList, Rows, ints
from planner.support.meter cimport Meter
from planner.grounding.task.task cimport Task

cdef class DeleteRelaxation:
    cdef Task task
    cdef Meter meter
    cdef int[::1] is_needed
    cdef IntList new_effects
    cdef void add_operator(self, Rows preconditions, int row, int action)
    @cython.locals(facts=IntList)
    cdef void add_operators(self)
    @cython.final
    cdef void _take_needed(self, Rows effects, int row)
