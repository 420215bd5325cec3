cimport cython

from planner.run.meter cimport Meter
from planner.containers.arrays cimport IntList, Rows, grouped, ints
from planner.containers.tables cimport PrefixTree, TupleTable
from planner.task.task cimport Task

cdef int MAX_ESTIMATE

@cython.final
cdef class RelaxedTask:
    cdef Task _task
    cdef Meter _meter
    cdef int _factor, _offset
    cdef readonly int root
    cdef readonly Rows conditions, edge_fact
    cdef IntList edge_cost, edge_action, edge_node, _node_at, _costs, _actions
    cdef int[::1] is_needed
    cdef PrefixTree _tree
    cdef TupleTable _edges
    @cython.locals(facts=IntList)
    cdef void _build(self)
    cdef void _add_edges(self, Rows conditions, int condition, Rows effects, int effect, int action)
    cdef int _node(self, Rows conditions, int row) except -1
    cdef void _add_edge(self, int node, int fact, int action)
    cdef int[::1] _futile_facts(self)
    cdef void _sort_edges(self, int[::1] futile)
