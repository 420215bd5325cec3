cimport cython

from planner.containers.arrays cimport ints, longs

@cython.final
cdef class MonotoneQueue:
    cdef long long key, _highest, _entries, _heap_size
    cdef int[::1] _top, _item, _below
    cdef long long[::1] _heap
    cdef void clear(self) noexcept
    cdef void push(self, long long key, int item) noexcept
    cdef int pop(self) noexcept
    cdef void _push_heap(self, long long entry) noexcept
    @cython.locals(child=Py_ssize_t)
    cdef int _pop_heap(self) noexcept
