cimport cython

from planner.improvement.plan_search.decoding cimport Decoder
from planner.improvement.plan_search.moves cimport Moves
from planner.improvement.plan_search.records cimport Measure
from planner.support.containers.arrays cimport IntList, ints
from planner.support.meter cimport Meter

cdef int _LEVELS
cdef double _TINY, inf

@cython.final
cdef class Annealing:
    cdef readonly Decoder decoder
    cdef readonly Measure measure
    cdef Moves moves
    cdef Meter _meter
    cdef public double temperature, best_value
    cdef readonly double energy, lowest_energy
    cdef readonly list best_steps, best_starts, lowest_keys
    cdef readonly double[::1] _spent, _gains
    cdef double[::1] _allowance, _turns, _share
    cdef int[::1] _has_applied
    cdef double _least_share
    @cython.locals(is_timed=bint, kind=int)
    cpdef void advance(self, long long work)
    cdef int _next_kind(self) noexcept
    @cython.locals(kind=int)
    cdef void _share_out(self)
    cdef void _charge(self)
    cdef bint _try(self, double limit, bint may_rejoin) except -1
    cdef void _note_records(self)
    cdef double _energy(self, double limit, bint may_rejoin) except? -1.5
