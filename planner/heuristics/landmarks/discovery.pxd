cimport cython

from planner.heuristics.relaxation.relaxed_task cimport RelaxedTask
from planner.support.containers.bitsets cimport BitSets
from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, Rows, ints
from planner.grounding.task.task cimport State, Task

cdef int _UNREACHED, _CHANGED, _SETTLED

@cython.final
cdef class Landmarks:
    cdef readonly IntList facts
    cdef readonly Rows needed_by
    cdef Task _task
    cdef RelaxedTask _graph
    cdef Rows _watchers
    cdef Meter _meter
    cdef IntList _candidates, _changed
    cdef int[::1] _bit_of, _state
    cdef BitSets _labels, _label
    @cython.locals(facts=IntList, due=IntList)
    cdef void _propagate(self, State initial)
    cdef void _fire(self, int node)
    @cython.locals(is_new=bint, has_shrunk=bint)
    cdef void _offer(self, int fact)
    cdef bint _is_in_label(self, int landmark, int fact) except -1
    cdef void _collect(self)
    cdef list _shared(self, Rows achievers, int landmark)
    cdef bint _can_come_first(self, int node, int landmark) except -1
