cimport cython

from planner.support.containers.arrays cimport IntList
from planner.heuristics.relaxation.hff cimport HFF
from planner.grounding.task.task cimport State
from planner.solvers.time.network cimport TemporalNetwork
from planner.solvers.time.step_table cimport StepTable

cdef int DEAD_END, MAX_ESTIMATE, _MOST_RETRIES, _TOO_LATE

@cython.final
cdef class Arrivals:
    cdef readonly HFF hff
    cdef readonly long long makespan
    cdef StepTable _table
    cdef long long _grain
    cdef int _first_slot
    cdef IntList _delays, _left_out
    cpdef void delay_facts(self, dict grains)
    cdef int evaluate(self, State state, TemporalNetwork network, IntList goals, int banned) except -1
    cdef bint _leave_out_late_steps(self) except -1
    cdef void _leave_out(self, int edge)
