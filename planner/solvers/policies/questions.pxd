cimport cython

from planner.heuristics.relaxation.justification cimport JustificationGraph
from planner.search.engines.lazy_greedy cimport LazyGreedy
from planner.support.containers.arrays cimport IntList, ints

cdef int _REACHED, _VITAL

cdef class ShortPlans(LazyGreedy):
    cdef int _visits_left
    @cython.locals(variable=int, fact=int)
    cpdef object find(self, start, goals, int visits)
    cdef void visit(self, int node)

cdef class DeadEnds(JustificationGraph):
    cdef int[::1] _status
    cdef IntList _trail
    @cython.locals(fact=int)
    cpdef object vital_facts(self, state)
    @cython.final
    @cython.locals(is_harmless=bint, done=Py_ssize_t, k=Py_ssize_t, i=int, operator=int, position=Py_ssize_t)
    cdef bint _can_add(self, int fact) except -1
    @cython.final
    cdef inline bint _reach(self, int fact) except -1
