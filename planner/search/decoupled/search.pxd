cimport cython

from planner.grounding.task.task cimport State, Task
from planner.heuristics.relaxation.lmcut cimport LandmarkCut
from planner.search.base cimport Search
from planner.support.containers.arrays cimport IntList, LongList, Rows, ints
from planner.support.containers.open_list cimport OpenList
from planner.support.meter cimport Meter

cdef int DEAD_END, _UNREACHED, _DEAREST

@cython.final
cdef class Prices:
    cdef Task _task
    cdef Meter _meter
    cdef IntList first_state, _waiting
    cdef Rows _moves, _touched, _images, _conditions
    cdef int size, leaves
    cdef int[::1] price, action, source, _before, _is_waiting
    cdef void load(self, IntList store, Py_ssize_t first) noexcept
    @cython.locals(is_possible=bint, state=int)
    cdef bint follow(self, int step) noexcept
    @cython.locals(state=int, position=Py_ssize_t, work=cython.longlong, k=int)
    cdef void close(self, State centre)
    cdef inline void _wake(self, int state)
    @cython.locals(best=int, least=int)
    cdef int cheapest(self, int leaf, IntList allowed) noexcept
    @cython.locals(total=cython.longlong)
    cdef long long normalise(self) noexcept

cdef class DecoupledSearch(Search):
    cdef readonly long long bound
    cdef object _factoring
    cdef Prices _prices
    cdef IntList _steps, _is_goal, _centre_goal, _store, _centre, _is_dropped, _latest, _earlier
    cdef Rows _facts, _conditions, _effects
    cdef LandmarkCut _heuristic
    cdef OpenList _open
    cdef LongList _g
    cdef void _start(self)
    cpdef void step(self)
    cdef void _expand(self, int node)
    cdef bint _take(self, int step) except -1
    cdef void _set(self, Rows facts, int row) noexcept
    cdef void _add_node(self, int parent, int step, long long g)
    @cython.locals(other=int, later=int)
    cdef bint _is_dominated(self, int node, int centre) except -1
    @cython.locals(margin=cython.longlong, leaf=int, worst=int, size=Py_ssize_t)
    cdef bint _dominates(self, int one, int other) except -1
    cdef void _queue_goal(self, int node)
    cdef int _estimate(self) except -1
    @cython.locals(step=int)
    cdef list path_to(self, int node)
