cimport cython

from planner.grounding.task.task cimport State
from planner.heuristics.relaxation.justification cimport JustificationGraph
from planner.heuristics.relaxation.lmcut cimport LandmarkCut
from planner.heuristics.relaxation.subgoaling cimport NumericRelaxedTask
from planner.support.containers.arrays cimport IntList, Rows

cdef int DEAD_END, MAX_ESTIMATE
cdef double _ROUNDING

cdef class NumericGraph(JustificationGraph):
    cdef int scale
    cdef NumericRelaxedTask _relaxed
    cdef IntList _edge
    cdef void _build(self)
    cdef void add_operator(self, Rows preconditions, int row, int action)
    @cython.final
    @cython.locals(last=int, gap=double)
    cdef void measure(self, State state)

cdef class NumericLandmarkCut(LandmarkCut):
    cdef NumericGraph _numeric
    cdef double[::1] _fewest_repeats
    cdef JustificationGraph _new_graph(self)
    @cython.locals(total=cython.longlong, share=int)
    cpdef int evaluate(self, State state) except -1
    @cython.final
    cdef int _weigh_cut(self) except -1
    cpdef int revise(self, State state, int estimate) except -1
    cpdef int evaluate_successor(self, State state, int action) except -1
