from planner.search.base cimport Search
from planner.support.containers.arrays cimport IntList

cdef class BreadthFirst(Search):
    cdef int _next
    cpdef void step(self)

cdef class DepthFirst(Search):
    cdef IntList _stack
    cpdef void step(self)
