cimport cython

from planner.heuristics.landmarks.count cimport LandmarkCount
from planner.heuristics.novelty cimport Novelty
from planner.grounding.task.registry cimport StateRegistry
from planner.search.base cimport Pruning
from planner.search.engines.lazy cimport LazySearch
from planner.search.engines.lookahead cimport Lookahead
from planner.support.containers.open_list cimport Alternation
from planner.support.containers.arrays cimport IntList, Rows
from planner.grounding.task.simulator cimport Simulator

cdef int DEAD_END, _FF, _FF_PREFERRED, _LANDMARKS, _LANDMARKS_PREFERRED

cdef class LazyGreedy(LazySearch):
    cdef IntList goals, choices, _passed, _reached_in
    cdef Simulator _simulator
    cdef Lookahead _lookahead
    cdef LandmarkCount _landmarks
    cdef Novelty _novelty
    cdef Alternation _queues
    cdef Rows _lookahead_paths
    cdef int _round, _next, _best_h, _best_count, _h_before_lookahead
    cdef int _forced_left, _most_forced
    cdef Pruning _orbits
    cdef StateRegistry _canonical
    cdef bint _is_symmetric_to_another(self) except -1
    cdef void restart(self, int node)
    cpdef void step(self)
    cdef void exhausted(self)
    cdef int _pop(self) except -2
    cdef bint _record_path(self, int node, int parent, int action) except -1
    cdef void visit(self, int node)
    cdef bint _has_no_choice(self, int node) except -1
    @cython.locals(is_record=bint)
    cdef void _enqueue(self, int h, int count)
    cdef void _look_ahead(self, int node)
    cdef list path_to(self, int node)
