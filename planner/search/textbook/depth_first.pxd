from planner.search.base cimport Search
from planner.containers.arrays cimport IntList

cdef class DepthFirst(Search):
    cdef IntList _stack
    cpdef void step(self)
