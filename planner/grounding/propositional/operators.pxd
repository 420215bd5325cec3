cimport cython

from planner.grounding.datalog.joins cimport AtomTemplate
from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList, LongList, Rows, ints_of
from planner.support.containers.tables cimport TupleTable

@cython.final
cdef class Atoms:
    cdef list _object_names
    cdef readonly int count
    cdef Meter _meter
    cdef readonly dict first
    cdef readonly list predicates
    cdef readonly IntList predicate, initial, stratum
    cdef readonly Rows objects
    cdef void _add_table(self, TupleTable table, int predicate, int initial, int stratum)
    cpdef str name(self, int literal)
    cpdef lifted(self, int literal)
    cdef void _add(self, int predicate, bint initial, int stratum)

@cython.final
cdef class LiteralTemplates:
    cdef list _templates
    cdef int[::1] _first
    @cython.locals(template=AtomTemplate)
    cdef void push(self, IntList binding, Rows rows)

@cython.final
cdef class Operators:
    cdef readonly int count
    cdef readonly Rows condition, effect
    cdef readonly IntList owner, schema, row
    cdef readonly LongList cost
    cdef void finish(self, int owner, long long cost, int schema, int row)
    cdef bint requires(self, int operator, int literal) noexcept
    cdef bint deletes(self, int operator, int atom) noexcept
