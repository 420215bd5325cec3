cimport cython

from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport Rows, longs
from planner.grounding.task.task cimport Task

cdef unsigned long long _MULTIPLIER, _LOW_62

cdef long long _mix(unsigned long long one, unsigned long long other) noexcept

@cython.final
cdef class Refiner:
    cdef Task _task
    cdef Meter _meter
    cdef long long[::1] _around
    cpdef long long[::1] initial(self)
    cpdef long long[::1] fixing(self, long long[::1] colours, int fact)
    cdef void _refine(self, long long[::1] colours)
    @cython.locals(colour=cython.longlong)
    cdef void _recolour(self, long long[::1] colours)
    @cython.locals(total=cython.longlong)
    cdef long long _sum(self, long long[::1] colours, Rows facts, int row) noexcept
    cdef void _spread(self, long long colour, Rows facts, int row) noexcept
