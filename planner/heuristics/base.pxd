from planner.run.meter cimport Meter
from planner.task.task cimport State, Task

cdef class Heuristic:
    cdef readonly Task task
    cdef readonly Meter meter
    cpdef int evaluate(self, State state) except -1
