cimport cython

from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, Rows, ints
from planner.grounding.task.task cimport Task

@cython.final
cdef class GoalOrder:
    cdef readonly IntList goals
    cdef readonly Rows before
    cdef Task _task
    cdef Rows _groups_of
    cdef Meter _meter
    cdef int[::1] _goal_in, _last_visit
    cdef int _visit
    @cython.locals(group=int)
    cdef dict _find_orders(self)
    @cython.locals(found=IntList)
    cdef list _ways_to(self, Rows achievers, int goal)
    cdef void _mark_rivals(self, Rows facts, int action, IntList found)
