cimport cython

from planner.grounding.task.task cimport Task
from planner.support.containers.arrays cimport IntList, Rows

@cython.locals(other=Task)
cpdef Task starting_in(Task task, facts)
@cython.locals(other=Task, action=int, axiom=int)
cpdef Task with_clauses(Task task, clauses)
@cython.locals(task=Task)
cpdef Task binary_task(truths, derived, operators, goal)
cdef void _add_row(Rows rows, facts)
cdef int _add_variable(Task task) except -1
cdef int _add_derived(Task task, bodies) except -1
