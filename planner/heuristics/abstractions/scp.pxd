cimport cython

from planner.heuristics.base cimport Heuristic
from planner.heuristics.abstractions.projection cimport Projection, Projector
from planner.heuristics.abstractions.saturation cimport RemainingCosts, is_informative
from planner.support.containers.arrays cimport IntList, Rows
from planner.grounding.task.task cimport State

cdef int DEAD_END, MAX_ESTIMATE

@cython.final
cdef class Partition:
    cdef Rows _terms
    cdef IntList _first_entry, _entries
    cdef void add(self, Projection projection, int[::1] distance, int[::1] more)
    cdef list _cartesian
    @cython.locals(total=cython.longlong, trees=int, projection=Projection)
    cdef int evaluate(self, State values, State state) noexcept
    cdef int work(self) noexcept

cdef class SaturatedDatabases(Heuristic):
    cdef Projector _projector
    cdef RemainingCosts _remaining
    cdef object _candidates, _random
    cdef readonly list _databases, _partitions
    cdef State _values, _state
    cdef long long _search_work, _pattern_work, _order_work
    cdef int _quick_partitions
    cdef double _pattern_share, _order_share
    cdef bint _has_more_patterns
    cdef void _look_at(self, State state) noexcept
    cpdef int evaluate(self, State state) except -1
    cpdef int evaluate_successor(self, State state, int action) except -1
    cpdef int revise(self, State state, int estimate) except -1
    @cython.locals(partition=Partition)
    cdef int _highest(self, int partitions, int enough) except -1
    cdef void _add_patterns(self)
    cdef int _add_order(self, int estimate) except -1
    @cython.locals(projection=Projection)
    cdef list _greedy_order(self)
    @cython.locals(projection=Projection, total=cython.longlong)
    cdef Partition _partition(self, list order, int to_beat)
