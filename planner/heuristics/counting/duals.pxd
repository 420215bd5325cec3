cimport cython

from planner.grounding.task.task cimport State, Task
from planner.heuristics.base cimport Heuristic
from planner.heuristics.relaxation.lmcut cimport LandmarkCut
from planner.support.containers.arrays cimport IntList, Rows, longs

cdef int DEAD_END, MAX_ESTIMATE
cdef double _EXACT

cdef class ZoneCut(LandmarkCut):
    @cython.locals(action=int)
    cpdef object landmarks(self, State state, list counts, list costs)
    @cython.locals(zone=IntList, position=Py_ssize_t, fact=int, at=int)
    cdef list _closed_zone(self)

@cython.final
cdef class Demands:
    cdef Task _task
    cdef long long _round
    cdef int work
    cdef Rows _rows_of
    cdef double[::1] _factors, _weights
    cdef long long[::1] _last_met
    cdef double _least, _size
    cdef public long long denominator
    @cython.locals(total=double)
    cdef double mark_met(self, State state) noexcept
    cdef bint is_met(self, int row) noexcept
    @cython.locals(total=double, size=double, term=double, whole=cython.longlong)
    cpdef int estimate(self, State state) noexcept

cdef class OperatorCounting(Heuristic):
    cdef ZoneCut _cuts
    cdef object _program
    cdef Demands _rows
    cdef list _bounds, _costs
    cdef int _fixed_rows, _quick
    cdef double _share
    cdef long long _search_work, _solving_work
    cpdef int evaluate(self, State state) except -1
    cpdef int evaluate_successor(self, State state, int action) except -1
    cpdef int revise(self, State state, int estimate) except -1
    @cython.locals(bound=Demands, highest=int, work=cython.longlong)
    cdef int _highest(self, State state, int bounds, int enough) except -1
    @cython.locals(slot=int)
    cdef list _least_of_rows(self, State state)
