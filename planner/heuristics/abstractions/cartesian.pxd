cimport cython

from planner.support.containers.arrays cimport IntList, Rows, ints
from planner.support.containers.bitsets cimport BitSets
from planner.heuristics.abstractions.projection cimport Projection
from planner.heuristics.relaxation.exploration cimport MonotoneQueue
from planner.support.meter cimport Meter
from planner.grounding.task.task cimport Task

cdef int DEAD_END, MAX_ESTIMATE, _BEYOND, _ROOT

@cython.final
cdef class Refinement:
    cdef Task _task
    cdef Rows _changers
    cdef Meter _meter
    cdef BitSets _sets
    cdef IntList _source, _action, _end, _h, _g, _via, _tree, _leaf_of, _path, _reached
    cdef list _into, _out_of
    cdef int _target, _start, _most
    cdef MonotoneQueue _queue
    cdef int[::1] _facts
    cpdef void allow_those_before(self, Rows readers)
    cdef void _fire(self, int action, IntList agenda)
    cdef void _reach(self, int fact, IntList agenda)
    @cython.locals(projection=Projection)
    cpdef Projection refined(self, long long work)
    @cython.locals(leaving=IntList, state=int, work=cython.longlong, is_found=bint)
    cdef bint _find_path(self) except -1
    cdef bint _mend_first_flaw(self) except -1
    @cython.locals(is_wanted=bint)
    cdef void _split(self, int old, int variable, int wanted, int end)
    cdef void _branch(self, int state, int variable, int other)
    @cython.locals(arriving=IntList, moved=IntList, kept=int)
    cdef void _share_incoming(self, int old, int new, int variable)
    @cython.locals(leaving=IntList, moved=IntList, kept=int, is_free=bint)
    cdef void _share_outgoing(self, int old, int new, int variable)
    cdef void _connect_halves(self, int old, int new, int variable)
    @cython.locals(leaving=IntList, arriving=IntList)
    cdef void _connect(self, int source, int action, int end)
    cdef bint _fits(self, int state, int variable, int fact, int other) noexcept
    cdef bint _has_all(self, int state, Rows facts, int row) noexcept
    cdef int _fact_in(self, Rows facts, int row, int variable) noexcept
    cdef int _domain(self, int variable) noexcept
    @cython.locals(size=int)
    cdef int _size(self, int state, int variable) noexcept
