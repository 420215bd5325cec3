cimport cython

from planner.search.base cimport Pruning
from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, Rows, ints, longs
from planner.grounding.task.task cimport State

cdef class Orbits(Pruning):
    cdef object _context
    cdef Meter _meter
    cdef list _generators
    cdef Py_ssize_t _facts
    cdef long long[::1] _moved_values
    cdef IntList _slot_sources
    cdef Rows _slots, _targets
    cdef IntList _sources, _image, _applied
    cdef int[::1] _moved
    cpdef void canonicalise(self, State state)
    @cython.final
    cdef bint _lowers(self, int generator, State state) noexcept
    @cython.final
    cdef void _apply(self, int generator, State state)
