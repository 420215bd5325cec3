cimport cython

from planner.heuristics.relaxation.exploration cimport MonotoneQueue
from planner.heuristics.abstractions.projection cimport Projection
from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, ints
from planner.grounding.task.task cimport Task

cdef int DEAD_END, MAX_ESTIMATE

@cython.final
cdef class RemainingCosts:
    cdef Meter _meter
    cdef int[::1] _full, _cost, _label_cost
    cdef long long _capacity
    cdef MonotoneQueue _queue
    cdef void _read_costs(self, Task task)
    cpdef void reset(self)
    @cython.locals(state=int)
    cpdef int[::1] distances(self, Projection projection, int farthest)
    @cython.locals(position=int)
    cpdef list plan(self, Projection projection, int[::1] distance, int start)
    cdef void _price_labels(self, Projection projection)
    cdef MonotoneQueue _fresh_queue(self, Projection projection)
    @cython.locals(claimed=cython.longlong)
    cpdef long long claim(self, Projection projection, int[::1] distance)

cpdef bint is_informative(int[::1] distance) noexcept
