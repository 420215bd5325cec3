cimport cython

from planner.grounding.task.numbers cimport Numbers
from planner.grounding.task.task cimport Task
from planner.support.containers.arrays cimport IntList, LongList, Rows, grouped, ints
from planner.support.containers.open_list cimport OpenList
from planner.support.meter cimport Meter

@cython.final
cdef class Routes:
    cdef readonly Task task
    cdef readonly LongList weight
    cdef readonly Rows achievers, refills
    cdef readonly int[::1] is_refill, moved_to, is_vehicle
    cdef Meter _meter
    cdef int[::1] _row_of
    cdef LongList _distance
    cdef IntList _hop
    cdef OpenList _open
    cdef void _find_refills(self, Numbers numbers)
    cdef int _needs_more(self, Numbers numbers, int action, int slot) noexcept
    @cython.locals(is_plain=bint, is_binary=bint)
    cdef void _find_moves(self)
    cdef void _keep_moves_of_vehicles(self)
    cdef void _flag_places(self, int[::1] is_place, bint only_free_moves)
    cdef int _side_conditions(self, int move, int[::1] is_place, bint only_places) noexcept
    cpdef int needed_by(self, int action, int variable) noexcept
    cdef long long distance(self, int source, int target)
    cdef int first_move(self, int source, int target) except -2
    cdef inline Py_ssize_t _cell(self, int source, int target) except -1
    cdef void _search_back_from(self, int target)

cdef void _flag(IntList facts, int[::1] flags) noexcept
cdef int _step(Numbers numbers, int update) noexcept
