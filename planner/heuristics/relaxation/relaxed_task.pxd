cimport cython

from planner.heuristics.relaxation.operators cimport DeleteRelaxation
from planner.support.containers.arrays cimport IntList, Rows, grouped, ints
from planner.support.containers.tables cimport PrefixTree, TupleTable
from planner.grounding.task.task cimport State

cdef int MAX_ESTIMATE

cdef class RelaxedTask(DeleteRelaxation):
    cdef int _factor, _offset
    cdef readonly int root
    cdef readonly Rows conditions, edge_fact
    cdef IntList edge_cost, edge_action, edge_node, edge_label, _node_at, _costs, _actions
    cdef PrefixTree _tree
    cdef TupleTable _edges
    cdef void update_costs(self, State state)
    @cython.final
    cdef int weight(self, int action) noexcept
    @cython.final
    cdef void _build(self)
    cdef void add_operator(self, Rows preconditions, int row, int action)
    @cython.final
    cdef int _node(self, Rows conditions, int row) except -1
    @cython.final
    cdef void _add_edge(self, int node, int fact, int action)
    cdef int[::1] _futile_facts(self)
    @cython.final
    cdef void _sort_edges(self, int[::1] futile)
