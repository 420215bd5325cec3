cimport cython

from planner.support.containers.arrays cimport IntList, LongList, Rows, ints, longs

@cython.final
cdef class State:
    cdef readonly int[::1] facts
    cdef readonly long long[::1] values
    cpdef void copy_from(self, State other) noexcept

@cython.final
cdef class Task:
    cdef readonly object action_name, atom_name
    cdef public object cost_scale, features, strips, numbers, objective, facts_of, compatible
    cdef public int fluents
    cdef public Rows implied
    cdef public IntList sources, atom_of
    cdef readonly int variables, basic_variables, facts, actions
    cdef readonly IntList first_fact, variable_of, is_atom, initial, goal
    cdef readonly IntList first_conditional, axiom_head
    cdef readonly LongList cost
    cdef readonly Rows precondition, effect, conditional_condition, conditional_effect
    cdef readonly Rows axiom_body, strata, mutex_groups
    @cython.locals(action=int, task=Task)
    cpdef Task restricted(self, IntList actions)
    @cython.locals(task=Task, marker=int)
    cpdef Task with_markers(self, int markers, list actions)
    @cython.locals(task=Task)
    cpdef Task with_costs(self, LongList costs)
    @cython.locals(task=Task)
    cdef Task _without_actions(self, action_name)
    cpdef bint is_goal(self, State state) noexcept
    cdef bint has_all(self, State state, IntList facts) noexcept
    cdef int unmet_goals(self, State state) noexcept
    cdef bint holds(self, State state, int fact) noexcept
    cdef bint satisfies(self, State state, Rows conditions, int row) noexcept
    cpdef bint is_consistent(self, Rows conditions, int row) noexcept
