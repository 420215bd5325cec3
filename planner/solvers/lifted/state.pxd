cimport cython

from planner.solvers.lifted.values cimport Expressions
from planner.support.containers.arrays cimport IntList, Rows, ints, longs
from planner.support.containers.tables cimport TupleTable
from planner.support.meter cimport Meter

cdef int STORED, TEST, UNBOUND, _SOLVED, _FAILED, _TRIED
cdef unsigned long long _MULTIPLIER, _LOW_62

@cython.locals(wide=cython.ulonglong)
cpdef long long mixed(unsigned long long code, unsigned long long word) noexcept

@cython.final
cdef class IndexedState:
    cdef readonly Py_ssize_t width
    cdef readonly TupleTable atoms
    cdef readonly IntList is_true, value_of, fluent_of
    cdef readonly long long version
    cdef IntList following, _previous, arity, _first_list
    cdef Py_ssize_t objects
    cdef int[::1] head, length
    cdef int intern(self) except -1
    cpdef int atom(self, list words) except -1
    cpdef int with_value(self, int fluent, int value) except -1
    cpdef bint holds(self, int literal) noexcept
    cdef inline int list_of(self, int predicate, int column, int value) noexcept
    @cython.locals(before=int, after=int, fluent=int)
    cpdef void toggle(self, int atom) noexcept
    cdef inline void _join(self, int chain, int before, int after) noexcept

@cython.final
cdef class Schemas:
    cdef readonly int count
    cdef public int actions
    cdef readonly Expressions expressions
    cdef readonly Rows rows
    cdef public Rows writers, conditional, rules, details
    cdef public IntList kind, goals
    cdef readonly IntList kind_of, given
    cdef readonly IntList is_negative, is_achievable, schema_of, first_row, first_effect, variables
    cpdef void add_row(self, list words, bint is_negative, bint is_achievable)
    cdef int detail(self, int row, int position) noexcept
    cpdef void end_schema(self, int variables, int given, int effects)

@cython.final
cdef class Matcher:
    cdef readonly Schemas schemas
    cdef readonly IndexedState state
    cdef readonly int[::1] binding, is_skipped
    cdef Matcher _inner
    cdef Meter _meter
    cdef int[::1] _bound_at, _done_at, _row_at, _link_at, _failed_at
    cdef long long[::1] signatures, _visit_at, _tried
    cdef long long _visits
    cdef bint skips_twins
    cdef readonly bint has_skipped
    cdef readonly int schema
    cdef int _depth, _chain
    cdef bint _is_fresh
    cpdef void reset(self, int schema) noexcept
    cdef Matcher inner(self)
    cdef void bind(self, int variable, int value) noexcept
    cpdef bint has_binding(self) except -1
    cpdef void begin(self) noexcept
    @cython.locals(goes_down=bint)
    cpdef bint next(self) except -1
    @cython.locals(best=int, fewest=int, chain=int)
    cdef int _choose(self) except -3
    @cython.locals(is_true=bint)
    cdef bint _holds(self, int row) except -1
    cdef inline bint _is_promising(self) except -1
    @cython.locals(other=int, is_twin=bint)
    cdef bint _is_twin(self) noexcept
    cdef int evaluate(self, int row, int side) except -2
    @cython.locals(value=int)
    cdef int _list_by_value(self, int row) except -2
    @cython.locals(level=int)
    cdef bint _passes_tests(self, int begin, int end) except -1
    @cython.locals(inner=Matcher)
    cdef bint _has_a_way(self, int row) except -1
    cdef inline int _stored_length(self, int row) noexcept
    cdef int _shortest_list(self, int row) noexcept
    cdef bint _advance(self) except -1
    cdef inline void _unbind(self) noexcept
    cpdef bint unify(self, int row, int atom) noexcept
    cdef inline int _value(self, int term) noexcept
    cdef bint is_bound(self, int row) noexcept
    cdef int atom_of(self, int row, bint creates) except -2
    cpdef int save(self, Rows actions) except -1
    cpdef void load(self, Rows actions, int action) noexcept
