cimport cython

cpdef int[::1] ints(Py_ssize_t size, int fill)
cpdef long long[::1] longs(Py_ssize_t size, long long fill)
cpdef int[::1] ints_of(values)

# The hottest methods return an error code, which is cheaper to test than the exception state.
cdef class IntList:
    cdef object _store
    cdef readonly int[::1] items
    cdef public Py_ssize_t size
    cdef int push(self, int value) except -1
    cdef int pop(self) noexcept
    cdef bint includes(self, int value) noexcept
    cdef void reserve(self, Py_ssize_t size)

@cython.final
cdef class LongList:
    cdef object _store
    cdef readonly long long[::1] items
    cdef public Py_ssize_t size
    cpdef void push(self, long long value)
    cdef void reserve(self, Py_ssize_t size)

@cython.final
cdef class Rows(IntList):
    cdef object _start_store
    cdef readonly int[::1] start
    cdef readonly int count
    cdef int end_row(self) except -1
    cdef void end_set(self)
    cdef void _insertion_sort(self, int first) noexcept
    cdef void push_row(self, Rows source, int row)
    cdef void copy_row(self, Rows source, int row)
    cdef void clear(self) noexcept
    cdef void sort_pending(self)
    cdef int pending(self) noexcept
    cdef void discard_pending(self) noexcept
    cpdef int length(self, int row) noexcept
    cpdef bint contains(self, int row, int item) noexcept
    cpdef list row(self, int row)
    cpdef Rows transposed(self, int count)

cpdef Rows grouped(IntList keys, int count)
