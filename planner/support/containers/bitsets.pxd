cimport cython

from planner.support.containers.arrays cimport IntList

cdef int _word(unsigned int member) noexcept
cdef int _bit(unsigned int member) noexcept
cdef int _ones(int count) noexcept
cdef int _first_member(int word) noexcept

@cython.final
cdef class BitSets(IntList):
    cdef readonly Py_ssize_t universe, words, rows
    cpdef Py_ssize_t add_row(self) except -1
    cpdef bint has(self, Py_ssize_t row, unsigned int member) noexcept
    cpdef bint is_kept_by(self, IntList image) noexcept
    cdef int position(self, unsigned int member) noexcept
    cpdef void add(self, Py_ssize_t row, unsigned int member) noexcept
    cpdef void add_range(self, Py_ssize_t row, int start, int end) noexcept
    cpdef void discard(self, Py_ssize_t row, unsigned int member) noexcept
    cpdef void toggle(self, Py_ssize_t row, int[::1] members, Py_ssize_t count) noexcept
    @cython.locals(bits=int)
    cpdef void members_between(self, Py_ssize_t row, int start, int end, IntList found)
    @cython.locals(bits=int, only=int)
    cpdef int only_member(self, Py_ssize_t row, int start, int end) noexcept
    cpdef void clear(self, Py_ssize_t row) noexcept
    cpdef void fill(self, Py_ssize_t row) noexcept
    cpdef void copy(self, Py_ssize_t row, BitSets source, Py_ssize_t source_row) noexcept
    @cython.locals(new=int)
    cpdef bint unite(self, Py_ssize_t row, BitSets source, Py_ssize_t source_row) noexcept
    cpdef void intersect(self, Py_ssize_t row, BitSets source, Py_ssize_t source_row) noexcept
    @cython.locals(outside=int)
    cpdef bint is_subset(self, Py_ssize_t row, BitSets source, Py_ssize_t source_row) noexcept
    @cython.locals(new=int, common=int)
    cdef bint unite_common(self, Py_ssize_t row, BitSets source, BitSets other, Py_ssize_t other_row) noexcept
    @cython.locals(bits=int, bit=int)
    cpdef void unite_within(self, Py_ssize_t row, BitSets source, BitSets limits, IntList new)

@cython.locals(count=int)
cpdef int bit_count(long long bits) noexcept
