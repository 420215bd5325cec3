from planner.search.base cimport Search

cdef class BreadthFirst(Search):
    cdef int _next
    cpdef void step(self)
