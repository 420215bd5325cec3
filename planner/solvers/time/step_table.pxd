cimport cython

from planner.support.containers.arrays cimport IntList, LongList, Rows, ints, longs
from planner.grounding.task.task cimport State

cdef long long FOREVER
cdef int LAST

@cython.final
cdef class StepTable:
    cdef readonly long long gap, shortest, longest
    cdef bint stretches
    cdef readonly int[::1] kind, instance, is_helper, block, slot_of
    cdef readonly long long[::1] least, most, latest_start
    cdef readonly Rows waits, marks
    cdef readonly IntList anchor, own_gap
    cdef readonly LongList timed_at
    cdef public Rows guards, deadlines
    cdef public IntList is_guarded
    cdef readonly dict timed_steps
    cdef public int slots
    cdef object _source
    @cython.locals(rows=Rows)
    cpdef int add_block(self, list waits, list marks, int anchor) except -1
    cpdef int block_of(self, int step) except -1
    cpdef bint load_duration(self, State state, int step) except -1
    cdef bint touches(self, int row, int watch) noexcept
    cdef bint breaks(self, int row, int promise) noexcept
