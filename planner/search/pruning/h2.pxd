cimport cython

from planner.support.containers.bitsets cimport BitSets
from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, Rows, ints
from planner.grounding.task.task cimport Task

@cython.final
cdef class H2Pruning:
    cdef Task _task
    cdef Meter _meter
    cdef readonly BitSets allowed
    cdef BitSets _reached, _reached_facts, _possible
    cdef IntList _facts, _new_partners
    cdef int[::1] _changed_by, _grown_in, alive
    cdef Rows _before, _after
    cdef bint _grew
    cdef int _round
    cdef void _forbid_within(self, Rows groups)
    @cython.locals(sources=Rows, targets=Rows, learnt=bint)
    cpdef bint run_pass(self, bint forward) except -1
    cdef void _describe_actions(self)
    cdef void _push_only_fact(self, int variable, int action)
    cdef void _start(self, bint forward)
    cdef bint _is_due(self, Rows sources, int action) except -1
    cdef bint _can_start(self, Rows sources, int action) except -1
    cdef void _progress(self, Rows targets, int action)
    cdef void _reach_possible(self, int begin, int end)
    cdef void _restrict(self, Rows facts, int row, BitSets pairs)
    cdef void _mark_changed(self, int action) noexcept
    cpdef IntList survivors(self)
    @cython.locals(rows=Rows)
    cpdef Rows implied(self)
