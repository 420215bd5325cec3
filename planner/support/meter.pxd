cimport cython

@cython.final
cdef class Meter:
    cdef readonly object budget, trace, tuning
    cdef public long long work, expanded, evaluated, generated, reopened, dead_ends, lower_bound
    cdef public object on_work
    cdef long long _next_poll
    cpdef int spend(self, long long work) except -1
