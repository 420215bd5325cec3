from planner.support.meter cimport Meter
from planner.support.containers.arrays cimport IntList
from planner.grounding.task.registry cimport StateRegistry
from planner.grounding.task.successors cimport SuccessorGenerator
from planner.grounding.task.task cimport State, Task

cdef class Search:
    cdef readonly Task task
    cdef readonly Meter meter
    cdef public bint finished
    cdef public list plan
    cdef public object on_expansion
    cdef readonly int goal_node
    cdef bint seeks_goal
    cdef readonly StateRegistry states
    cdef readonly SuccessorGenerator successors
    cdef readonly IntList parent, action, applicable
    cdef readonly State state, child
    cpdef bint advance(self, long long work) except -1
    cpdef void step(self)
    cpdef dict values(self, int node)
    cdef void begin_expansion(self, int node)
    cdef void expand_blindly(self, int node)
    cpdef void succeed(self, int node)
    cdef list path_to(self, int node)

cdef class Pruning:
    cdef readonly bint merges_states
    cpdef void prune(self, State state, IntList applicable)
    cpdef void canonicalise(self, State state)
