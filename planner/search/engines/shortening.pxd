from planner.search.base cimport Search
from planner.support.containers.open_list cimport OpenList
from planner.support.containers.arrays cimport IntList, Rows, ints, longs
from planner.grounding.task.simulator cimport Simulator

cdef class ActionElimination(Search):
    cdef Simulator _simulator
    cdef IntList _actions
    cdef public IntList goals
    cdef int _position
    cpdef void step(self)

cdef class Neighbourhood(Search):
    cdef Simulator _simulator
    cdef Rows _targets
    cdef IntList _actions
    cdef int[::1] _plan_action, _plan_target
    cdef long long[::1] _g
    cdef OpenList _open
    cdef void _follow(self, IntList plan)
    cpdef void step(self)
    cpdef list cheapest_plan(self)
    cdef void _relax(self, int node, int action, int target)
