cimport cython

from planner.support.containers.arrays cimport IntList, LongList, longs
from planner.support.meter cimport Meter
from planner.solvers.time.step_table cimport StepTable

cdef long long NO_PATH, _SHORTEST_PATH, _LONGEST_PLAN
cdef int END, START, TIMED, WHOLE, LAST, PROMISE, WATCH, ROWS_PER_BLOCK
cdef int _DEADLINES, _ORIGIN, _TIE
cdef int _OWNER, _BLOCK, _LEAST, _MOST, _LATENESS, _MAKESPAN, _TIE_A, _TIE_B

@cython.final
cdef class TemporalNetwork:
    cdef readonly StepTable table
    cdef public bint minds_deadlines, has_overflowed
    cdef readonly IntList sources, held
    cdef readonly long long last_time, used, overrun, overrun_block, missed_slot
    cdef public long long missed_by
    cdef Meter _meter
    cdef Py_ssize_t _rows, _columns
    cdef long long[::1] _cells, _time, _start
    cdef LongList _trail
    cdef void _make_room(self, Py_ssize_t rows, Py_ssize_t columns)
    cdef inline long long _get(self, Py_ssize_t row, Py_ssize_t column) noexcept
    cdef int _set(self, long long row, Py_ssize_t column, long long value) except -1
    cdef inline int _raise(self, Py_ssize_t row, Py_ssize_t column, long long value) except -1
    cpdef long long checkpoint(self) noexcept
    cpdef void undo(self, long long checkpoint)
    cdef void _find_sources(self)
    cpdef long long makespan(self) noexcept
    cpdef long long lateness(self) noexcept
    cdef int owner(self, int source) noexcept
    cdef int source_of(self, int instance) noexcept
    cdef long long time_of(self, int slot) noexcept
    cdef long long earliest(self, int step) except *
    cdef int _first_row(self, int step) except -1
    cdef int _anchor_of(self, int source) noexcept
    cdef long long _latest_slot(self, int source, int row) noexcept
    cpdef bint append(self, int step, long long least, long long most, bint ties) except -1
    cdef bint _append_whole(self, int row, long long least, long long most) except -1
    cdef bint _append_event(self, int step, int row, long long least, long long most, bint ties) except -1
    cdef void _wait(self, int row, int ending)
    cdef void _wait_for_source(self, int earlier, long long least) noexcept
    cdef void _pin(self, long long time)
    @cython.locals(row=int)
    cdef void _open(self, int owner, int block, long long least, long long most)
    cdef void _anchor(self, int column)
    cdef void _finish_event(self, int row, long long rest)
    cdef void _finish_timed(self, int row, int effect)
    cdef void _set_deadlines(self, int row)
    cdef void _mark(self, int row, long long delay, bint can_be_late)
    cdef bint _close(self, int closed, long long most) except -1
    cdef bint _is_consistent(self) except -1
    cpdef dict profile(self, bint with_origin)
