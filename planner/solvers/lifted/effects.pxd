cimport cython

from planner.solvers.lifted.state cimport IndexedState, Matcher, Schemas
from planner.support.containers.arrays cimport IntList
from planner.support.meter cimport Meter

cdef int LAST_ADDITIVE, STORED

@cython.final
cdef class Effects:
    cdef readonly IntList changed
    cdef readonly bint has_overflowed
    cdef Matcher _matcher
    cdef IndexedState _state
    cdef Schemas _schemas
    cdef Meter _meter
    cdef IntList _adds, _deletes, _derived, _fluents, _values, _is_additive, _position
    @cython.locals(is_defined=bint)
    cpdef bint find(self) except -1
    cdef bint _collect_conditional(self) except -1
    cdef bint _collect(self, Matcher matcher) except -1
    @cython.locals(position=int)
    cdef bint _update(self, int fluent, int row, int amount) except -1
    cdef bint _change_value(self, int position) except -1
    cdef void _change_atoms(self)
    cdef inline void _change_once(self, int atom, int truth_before)
    @cython.locals(known=Py_ssize_t)
    cpdef void derive(self)
    cdef void _fire(self, int rule)
    @cython.locals(unmet=int)
    cpdef int unmet_tests(self) except -1
