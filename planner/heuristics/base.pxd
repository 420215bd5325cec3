from planner.support.meter cimport Meter
from planner.grounding.task.task cimport State, Task

cdef class Heuristic:
    cdef readonly Task task
    cdef readonly Meter meter
    cpdef int evaluate(self, State state) except -1
    cpdef int revise(self, State state, int estimate) except -1
    cpdef int evaluate_successor(self, State state, int action) except -1
