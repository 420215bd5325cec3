"""The language server, driven by a real client. The texts have characters of two UTF-16 units."""

from itertools import count

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

from tests.support.commands import PLANNER

pytestmark = pytest.mark.asyncio(loop_scope="module")

DOMAIN = """; Räume 😀\f
(define (domain house) (:requirements :typing) (:types 𠮷room)
  (:predicates (at ?r - 𠮷room) ; where the robot is
    (tür ?a ?b - 𠮷room))
  (:action move :parameters (?a ?b - 𠮷room) :precondition (and (at ?a) (tür ?a ?b))
    :effect (and (at ?b) (not (at ?a)))))
"""
PROBLEM = """(define (problem p) (:domain house) (:objects 𠮷hall attic - 𠮷room)\r
  (:init (at 𠮷hall) (tür 𠮷hall attic)) (:goal (at attic)))"""
TEXTS = {"domain.pddl": DOMAIN, "tasks/p1.pddl": PROBLEM, "tasks/p1.plan": "(move 𠮷hall attic)\n"}


@pytest_lsp.fixture(
    config=ClientServerConfig(server_command=[*PLANNER, "lsp"]), scope="module", loop_scope="module"
)
async def client(lsp_client: LanguageClient):
    capabilities = client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(types.InitializeParams(capabilities))
    yield
    await lsp_client.shutdown_session()


class Editor:
    def __init__(self, client, folder):
        self.client, self.folder, self.texts = client, folder, dict(TEXTS)
        self.versions = count(1)
        (folder / "tasks").mkdir()
        for name, text in TEXTS.items():
            (folder / name).write_bytes(text.encode())

    def uri(self, name):
        return (self.folder / name).as_uri()

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def at(self, name, before):
        """The document, and the position just after the first `before`."""
        lines = (self.texts[name].partition(before)[0] + before).split("\n")
        return self.document(name), types.Position(
            len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2
        )

    def offset(self, name, position):
        lines = self.texts[name].split("\n")
        line = (
            lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
        )
        return sum(len(each) + 1 for each in lines[: position.line]) + len(line)

    def text(self, name, extent):
        return self.texts[name][self.offset(name, extent.start) : self.offset(name, extent.end)]

    def apply(self, changes):
        for name in self.texts:
            for edit in sorted(
                changes.get(self.uri(name), ()), key=lambda e: e.range.start, reverse=True
            ):
                start, end = (
                    self.offset(name, each) for each in (edit.range.start, edit.range.end)
                )
                self.texts[name] = self.texts[name][:start] + edit.new_text + self.texts[name][end:]

    async def type(self, name, old="", new=""):
        """Opens the file, changes it, and returns its diagnostics."""
        item = types.TextDocumentItem(self.uri(name), "pddl", next(self.versions), self.texts[name])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        await self.diagnostics(name, item.version)
        self.texts[name] = self.texts[name].replace(old, new, 1)
        change = types.TextDocumentContentChangeWholeDocument(self.texts[name])
        versioned = types.VersionedTextDocumentIdentifier(next(self.versions), self.uri(name))
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(versioned, [change]))
        return await self.diagnostics(name, versioned.version)

    async def diagnostics(self, name, version):
        while True:
            got = await self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
            if (got.uri, got.version) == (self.uri(name), version):
                return got.diagnostics


@pytest.fixture
def editor(client, tmp_path):
    return Editor(client, tmp_path)


@pytest.mark.parametrize(
    ("name", "old", "new", "marked"),
    [
        ("domain.pddl", "(tür ?a ?b))", "(türr ?a ?b))", "türr"),
        ("tasks/p1.pddl", "𠮷hall attic))", "𠮷hall atic))", "atic"),
        ("tasks/p1.plan", "attic", "attik", "(move 𠮷hall attik)"),
        ("domain.pddl", ":typing", "", "𠮷room"),
    ],
)
async def test_a_mistake_is_marked_and_its_quick_fix_mends_it(editor, name, old, new, marked):
    assert not await editor.type(name)
    (found,) = await editor.type(name, old, new)
    assert editor.text(name, found.range) == marked
    params = types.CodeActionParams(
        editor.document(name), found.range, types.CodeActionContext([found])
    )
    (action,) = await editor.client.text_document_code_action_async(params)
    editor.apply(action.edit.changes)
    assert editor.texts[name].replace(":typing )", ":typing)") == TEXTS[name]


async def test_a_problem_is_checked_in_depth_after_a_pause_against_the_domain_in_the_editor(editor):
    await editor.type("domain.pddl", "(not (at ?a))", "")
    await editor.type("tasks/p1.pddl")
    while not (found := editor.client.diagnostics[editor.uri("tasks/p1.pddl")]):
        await editor.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    assert found[0].code == "forgotten-delete"
    assert editor.text("domain.pddl", found[0].related_information[0].location.range) == "(at ?b)"
    editor.client.text_document_did_close(
        types.DidCloseTextDocumentParams(editor.document("domain.pddl"))
    )
    while editor.client.diagnostics[editor.uri("tasks/p1.pddl")]:
        await editor.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)


async def test_rename_spares_the_problems_of_another_domain_and_the_words_of_pddl(editor):
    for name, text in (
        ("o-domain", "(domain o) (:predicates (at ?x))"),
        ("x", "(problem x) (:domain o) (:objects a) (:goal (at a))"),
    ):
        (editor.folder / f"{name}.pddl").write_text(f"(define {text})")
    place = editor.at("domain.pddl", "(not (a")
    edit = await editor.client.text_document_rename_async(types.RenameParams(*place, "in"))
    assert editor.uri("tasks/p1.pddl") in edit.changes and editor.uri("x.pddl") not in edit.changes
    with pytest.raises(JsonRpcInvalidParams):
        await editor.client.text_document_rename_async(types.RenameParams(*place, "and"))


@pytest.mark.parametrize(
    ("name", "before", "labels"),
    [
        ("domain.pddl", "(tür ?a ?b))\n    :effect (and (at ?", {"?a", "?b"}),
        ("domain.pddl", ":parameters (?a ?b - ", {"𠮷room", "object"}),
        ("domain.pddl", "move :p", {":parameters", ":precondition", ":effect"}),
        ("tasks/p1.pddl", "(:init (", {"at", "tür"}),
        ("tasks/p1.pddl", "(:goal (at a", {"𠮷hall", "attic"}),
        ("tasks/p1.plan", "(", {"move"}),
    ],
)
async def test_completion(editor, name, before, labels):
    items = await editor.client.text_document_completion_async(
        types.CompletionParams(*editor.at(name, before))
    )
    assert {item.label for item in items} == labels


async def test_hover_definition_references_and_outline(editor):
    client, place = editor.client, editor.at("tasks/p1.pddl", "(:goal (a")
    hover = await client.text_document_hover_async(types.HoverParams(*place))
    assert hover.contents.value == "predicate (at ?r - 𠮷room) ; where the robot is"
    home = await client.text_document_definition_async(
        types.DefinitionParams(*editor.at("tasks/p1.plan", "(mo"))
    )
    assert (home.uri, editor.text("domain.pddl", home.range)) == (editor.uri("domain.pddl"), "move")
    params = types.ReferenceParams(types.ReferenceContext(include_declaration=False), *place)
    assert len(await client.text_document_references_async(params)) == 5
    outline = await client.text_document_document_symbol_async(
        types.DocumentSymbolParams(editor.document("domain.pddl"))
    )
    assert [each.name for each in outline] == ["𠮷room", "at", "tür", "move"]


async def test_rename_across_files_and_within_a_scope(editor):
    async def rename(name, before, new):
        params = types.RenameParams(*editor.at(name, before), new)
        editor.apply((await editor.client.text_document_rename_async(params)).changes)

    for refused in ("at", "no good"):
        with pytest.raises(JsonRpcInvalidParams):
            await rename("domain.pddl", "(tü", refused)
    for name, before, old in (
        ("domain.pddl", "(tü", "tür"),
        ("domain.pddl", "action m", "move"),
        ("tasks/p1.plan", "𠮷hall a", "attic"),
    ):
        await rename(name, before, "néw")
        assert editor.texts == {key: text.replace(old, "néw") for key, text in TEXTS.items()}
        editor.texts = dict(TEXTS)
    await rename("domain.pddl", "(not (at ?", "from")
    assert (
        editor.texts["domain.pddl"].count("?from") == 4
        and "(tür ?a ?b -" in editor.texts["domain.pddl"]
    )


async def test_formatting(editor):
    params = types.DocumentFormattingParams(
        editor.document("domain.pddl"), types.FormattingOptions(2, True)
    )
    editor.apply(
        {editor.uri("domain.pddl"): await editor.client.text_document_formatting_async(params)}
    )
    assert "\n  (:types 𠮷room)\n" in editor.texts["domain.pddl"]
    assert editor.texts["domain.pddl"].split() == DOMAIN.split()
