"""The HDDL that we ship must suit other planners, whose parsers are stricter than ours."""

import pytest
from lark import Lark

from tests.support.paths import ROOT

# The language as its authors define it: the parts come in one order, and every list is typed.
STRICT = Lark(
    r"""
start: "(" "define" (domain | problem) ")"
domain: "(" "domain" NAME ")" requirements predicates task* method* action*
problem: "(" "problem" NAME ")" "(" ":domain" NAME ")" objects htn init goal?
requirements: "(" ":requirements" FLAG+ ")"
predicates: "(" ":predicates" ("(" NAME variables ")")+ ")"
task: "(" ":task" NAME parameters ")"
method: "(" ":method" NAME parameters ":task" list (":precondition" list)? network ")"
action: "(" ":action" NAME parameters (":precondition" list)? (":effect" list)? ")"
objects: "(" ":objects" (NAME+ "-" NAME)* ")"
htn: "(" ":htn" parameters? network ")"
init: "(" ":init" list* ")"
goal: "(" ":goal" list ")"
network: (SUBTASKS list)? (":ordering" list)? (":constraints" list)?
parameters: ":parameters" "(" variables ")"
variables: (VARIABLE+ "-" NAME)*
list: "(" (NAME | VARIABLE | "=" | list)* ")"
SUBTASKS: /:(ordered-)?(sub)?tasks/
FLAG: /:(typing|hierarchy|(method|negative)-preconditions)/
NAME: /[a-z][\w-]*/
VARIABLE: "?" NAME
%ignore /\s+|;.*/
""",
    lexer="basic",
)


@pytest.mark.parametrize(
    "path",
    [path for folder in ("domains", "problems") for path in sorted(ROOT.glob(f"{folder}/*.hddl"))],
    ids=lambda path: path.name,
)
def test_a_shipped_file_is_legal_hddl(path):
    assert STRICT.parse(path.read_text()).children[0].data == path.parent.name[:-1]
