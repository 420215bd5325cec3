cimport cython

from planner.grounding.task.numbers cimport Numbers
from planner.grounding.task.task cimport Task
from planner.improvement.plan_search.routes cimport Routes
from planner.support.containers.arrays cimport IntList, Rows, ints
from planner.support.meter cimport Meter

@cython.final
cdef class Keys:
    cdef readonly Routes routes
    cdef readonly IntList fact, agent, pivot, first_row, is_goal, is_refill
    cdef readonly Rows members, by_pivot, lists
    cdef readonly int[::1] is_goal_fact
    cdef Task _task
    cdef Meter _meter
    cdef int[::1] _list_of_fact, _list_of_comparison
    cdef list _variable_of
    cdef dict _key_of_action
    cpdef int achieving(self, int fact) except -1
    @cython.locals(numbers=Numbers)
    cdef int refilling(self, int comparison) except -1
    cpdef int of_action(self, int action, int fact) except -1
    cdef int _without_fact(self, int action) except -1
    cdef int _listed(self, list keys) except -1
    @cython.locals(action=int, fact=int)
    cdef list _grouped(self, list actions, bint by_effects)
    cdef list _basic_conditions(self, int action)
    @cython.locals(first=int, pivot=int)
    cdef int _add(self, int fact, list members) except -1
    cdef int _agent_of(self, int action, int pivot) noexcept
    cdef void _index(self, int pivot, list members)
