cimport cython

from planner.support.containers.arrays cimport IntList, Rows, ints
from planner.support.containers.tables cimport TupleTable
from planner.support.meter cimport Meter

cdef int _UNBOUND, _SOLVED, _FAILED

@cython.final
cdef class IndexedState:
    cdef readonly Py_ssize_t width
    cdef readonly TupleTable atoms
    cdef readonly IntList is_true
    cdef readonly long long version
    cdef IntList following, _previous, _arity, _first_list
    cdef Py_ssize_t _objects
    cdef int[::1] head, length
    cdef int intern(self) except -1
    cpdef int atom(self, list words) except -1
    cpdef bint holds(self, int literal) noexcept
    cdef inline int list_of(self, int predicate, int column, int value) noexcept
    @cython.locals(before=int, after=int)
    cpdef void toggle(self, int atom) noexcept
    cdef inline void _join(self, int chain, int before, int after) noexcept

@cython.final
cdef class Schemas:
    cdef readonly int count
    cdef readonly Rows rows
    cdef public Rows writers
    cdef readonly IntList is_negative, is_achievable, schema_of, first_row, first_effect, variables
    cpdef void add_row(self, list words, bint is_negative, bint is_achievable)
    cpdef void end_schema(self, int variables, int effects)

@cython.final
cdef class Matcher:
    cdef readonly Schemas schemas
    cdef readonly IndexedState state
    cdef readonly int[::1] binding, is_skipped
    cdef readonly IntList changed
    cdef Meter _meter
    cdef int[::1] _bound_at, _done_at, _row_at, _link_at
    cdef int _schema, _depth, _chain
    cdef bint _is_fresh
    cpdef void reset(self, int schema) noexcept
    cpdef void begin(self) noexcept
    @cython.locals(goes_down=bint)
    cpdef bint next(self) except -1
    @cython.locals(best=int, fewest=int)
    cdef int _choose(self) except -3
    cdef int _shortest_list(self, int row) noexcept
    cdef bint _advance(self) except -1
    cdef inline void _unbind(self) noexcept
    cpdef bint unify(self, int row, int atom) noexcept
    cdef inline int _value(self, int term) noexcept
    cdef bint is_bound(self, int row) noexcept
    cdef int atom_of(self, int row, bint creates) except -2
    cpdef void find_changes(self)
    cpdef int save(self, Rows actions) except -1
    cpdef void load(self, Rows actions, int action) noexcept

cdef void _remove(IntList atoms, int atom) noexcept
