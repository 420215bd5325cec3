"""Each container behaves like its plain counterpart in Python."""

import heapq
import random

import pytest

from planner.support.budget import Budget
from planner.support.containers.arrays import IntList, Rows
from planner.support.containers.bitsets import BitSets
from planner.support.containers.open_list import NewestFirst, OpenList
from planner.support.containers.tables import RowTable, TupleTable
from planner.support.meter import Meter

pytestmark = pytest.mark.kernels


@pytest.mark.parametrize("universe", [1, 30, 31, 32, 62, 100])
def test_bit_sets_behave_like_sets(universe):
    rng, found = random.Random(universe), IntList()
    table, limits, sets = BitSets(2, universe), BitSets(8, universe), [set(), set()]
    allowed = [set(rng.sample(range(universe), universe // 2)) for _ in range(8)]
    for row, members in enumerate(allowed):
        limits.toggle(row, IntList(members).items, len(members))
    for _ in range(1500):
        row, other = rng.randrange(len(sets)), rng.randrange(len(sets))
        member = rng.randrange(universe)
        match rng.randrange(14):
            case 0 if len(sets) < 8:
                assert table.add_row() == len(sets)
                sets.append(set())
            case 1:
                table.clear(row)
                sets[row] = set()
            case 2:
                table.fill(row)
                sets[row] = set(range(universe))
            case 3:
                table.copy(row, table, other)
                sets[row] = set(sets[other])
            case 4:
                assert table.unite(row, table, other) == bool(sets[other] - sets[row])
                sets[row] |= sets[other]
            case 5:
                table.intersect(row, limits, other)
                sets[row] &= allowed[other]
            case 6:
                table.unite_within(row, table, limits, found)
                assert found.tolist() == sorted(sets[0] & allowed[row] - sets[row])
                sets[row] |= sets[0] & allowed[row]
            case 7:
                table.toggle(row, IntList([member, 0]).items, 1)
                sets[row] ^= {member}
            case 10:
                end = rng.randint(member, universe)
                table.add_range(row, member, end)
                sets[row].update(range(member, end))
            case 8 | 9:
                table.discard(row, member)
                sets[row].discard(member)
            case _:
                table.add(row, member)
                sets[row].add(member)
        assert {each for each in range(universe) if table.has(row, each)} == sets[row]
        assert table.is_subset(row, table, other) == (sets[row] <= sets[other])
        end = rng.randint(member, universe)
        between = sorted(sets[row].intersection(range(member, end)))
        table.members_between(row, member, end, found)
        assert found.tolist() == between
        only = between[0] if len(between) == 1 else -2 if between else -1
        assert table.only_member(row, member, end) == only


@pytest.mark.parametrize("width", [0, 1, 3])
def test_tuple_table_numbers_tuples_like_a_dict(width):
    rng = random.Random(width)
    table, numbers = TupleTable(width, Meter(Budget())), {}
    for _ in range(3000):
        key = tuple(rng.choice([rng.randrange(9), rng.randrange(2**31)]) for _ in range(width))
        assert table.add(key) == numbers.setdefault(key, len(numbers))
    assert [table.row(number) for number in range(table.count)] == list(numbers)


def test_transposed_rows():
    rows = Rows([[2, 0], [], [2], [0, 3]]).transposed(5)
    assert [rows.row(item) for item in range(5)] == [[0, 3], [], [0, 2], [3], []]


def test_open_list_is_a_stable_priority_queue():
    rng = random.Random(0)
    open_list, heap = OpenList(Meter(Budget())), []
    for item in range(5000):
        key = (rng.choice([0, 1, 2, 2**40, 2**61]), rng.randrange(2))
        open_list.push(*key, item)
        heapq.heappush(heap, (*key, item))
        while heap and rng.random() < (0.3 if item % 1000 < 700 else 0.8):
            major, _, expected = heapq.heappop(heap)
            assert (open_list.pop(), open_list.major) == (expected, major)
        assert open_list.size == len(heap)
        if item % 100 == 0:
            assert open_list.entries() == [(major, item) for major, _, item in sorted(heap)]


def test_a_row_table_numbers_rows_like_a_dictionary():
    rng, table, numbers = random.Random(0), RowTable(Meter(Budget())), {}
    for _ in range(3000):
        row = tuple(rng.choice([0, 1, 2**31 - 1]) for _ in range(rng.randrange(7)))
        assert table.add(row) == numbers.setdefault(row, len(numbers))
    assert [tuple(table.rows.row(number)) for number in numbers.values()] == list(numbers)


def test_among_equal_keys_the_newest_item_is_on_top():
    rng, heap, plain = random.Random(0), NewestFirst(), []
    for item in range(3000):
        key = rng.randrange(6) << rng.choice([0, 60])
        heap.push(key, item)
        heapq.heappush(plain, (key, -item))
        while plain and rng.random() < 0.45:
            assert heap.top() == -heapq.heappop(plain)[1]
            heap.pop()
