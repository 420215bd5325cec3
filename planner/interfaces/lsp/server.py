"""Speaks the Language Server Protocol, through pygls."""

import re
from bisect import bisect_right
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from planner.interfaces.lsp.checking import Checking
from planner.interfaces.lsp.completion import completions
from planner.interfaces.lsp.findings import fixes
from planner.interfaces.lsp.lifecycle import Lifecycle
from planner.interfaces.lsp.names import Occurrence
from planner.interfaces.lsp.project import File, Project, Symbol
from planner.parsing.formatting import formatted
from planner.support.budget import Budget, LimitReached
from planner.support.build import version
from planner.support.diagnostics import Diagnostic, InputError

_ENCODINGS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
# The kind of each symbol in an outline, and among completions.
_KINDS = {
    "type": "Class",
    "object": "Constant",
    "predicate": "Property",
    "function": "Field",
    "action": "Function",
    "task": "Interface",
    "method": "Method",
    "variable": "Variable",
    "keyword": "Keyword",
}


class _Session:
    """Has one method for each request and notification, under the names in `language_server`."""

    def __init__(self, server: LanguageServer, limits: tuple[float, int]) -> None:
        self._server, self._project = server, Project()
        self._uris: dict[Path, str] = {}
        self._limits = limits
        self._checking = Checking(self._project, limits, self._publish)

    def _path(self, uri: str) -> Path:
        path = Path(to_fs_path(uri) or f"/unsaved/files/of/an-editor/{quote(uri, safe='')}.pddl")
        self._uris[path] = uri
        return path

    def _uri(self, path: Path) -> str:
        return self._uris.get(path) or path.absolute().as_uri()

    def _file(self, document: types.TextDocumentIdentifier) -> File:
        path = self._path(document.uri)
        return self._project.file(path) or File(path, "")

    def _units(self, text: str) -> int:
        """Returns the length of a text in the units that the client counts."""
        agreed = self._server.workspace.position_encoding or "utf-16"
        encoding, size = _ENCODINGS[getattr(agreed, "value", agreed)]
        return len(text.encode(encoding, "surrogatepass")) // size

    def _position(self, file: File, offset: int) -> types.Position:
        line, column = file.source.position(offset)
        return types.Position(line - 1, self._units(file.source.text[offset - column + 1 : offset]))

    def _range(self, file: File, start: int, end: int) -> types.Range:
        return types.Range(self._position(file, start), self._position(file, end))

    def _offset(self, file: File, position: types.Position) -> int:
        text, starts = file.source.text, file.source.line_starts
        if position.line >= len(starts):
            return len(text)
        start = starts[position.line]
        line = text[start : start + position.character].partition("\n")[0]
        return (
            start
            + bisect_right(
                range(len(line) + 1), position.character, key=lambda n: self._units(line[:n])
            )
            - 1
        )

    def opened(self, params: types.DidOpenTextDocumentParams) -> None:
        document = params.text_document
        self._edited(File(self._path(document.uri), document.text, document.version))

    def changed(self, params: types.DidChangeTextDocumentParams) -> None:
        if params.content_changes:
            document, text = params.text_document, params.content_changes[-1].text
            self._edited(File(self._path(document.uri), text, document.version))

    def closed(self, params: types.DidCloseTextDocumentParams) -> None:
        self._project.open.pop(path := self._path(params.text_document.uri), None)
        self._publish(File(path, ""), [])
        self._checking.changed(path)

    def shut_down(self, _params: None) -> None:
        self._checking.stop()

    def _edited(self, file: File) -> None:
        self._project.open[file.path] = file
        self._checking.changed(file.path)

    def _publish(self, file: File, found: list[Diagnostic]) -> None:
        listed = [self._diagnostic(file, each) for each in found]
        self._server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(self._uri(file.path), listed, file.version)
        )

    def _extent(self, file: File, diagnostic: Diagnostic) -> types.Range:
        start = diagnostic.line, diagnostic.column
        starts = file.source.line_starts
        return self._range(
            file,
            *(starts[line - 1] + column - 1 for line, column in (start, diagnostic._end or start)),
        )

    def _diagnostic(self, file: File, found: Diagnostic) -> types.Diagnostic:
        related = []
        if found._related and (other := self._project.file(Path(found._related.file))):
            place = types.Location(self._uri(other.path), self._extent(other, found._related))
            related.append(types.DiagnosticRelatedInformation(place, found._related.message))
        severity = types.DiagnosticSeverity[found.severity.capitalize()]
        return types.Diagnostic(
            self._extent(file, found),
            found.message,
            severity,
            code=found.name,
            source="planner",
            related_information=related or None,
        )

    def quick_fixes(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        file, actions = self._file(params.text_document), []
        for each in params.context.diagnostics:
            start, end = (self._offset(file, place) for place in (each.range.start, each.range.end))
            for fix in fixes(self._project, file, each.message, start, end):
                edit = types.TextEdit(self._range(fix.file, fix.start, fix.end), fix.text)
                changes = types.WorkspaceEdit({self._uri(fix.file.path): [edit]})
                actions.append(
                    types.CodeAction(fix.title, types.CodeActionKind.QuickFix, [each], edit=changes)
                )
        return actions

    def complete(self, params: types.CompletionParams) -> list[types.CompletionItem]:
        file = self._file(params.text_document)
        start, choices = completions(
            self._project, file, offset := self._offset(file, params.position)
        )
        typed = self._range(file, start, offset)
        return [
            types.CompletionItem(
                name,
                kind=types.CompletionItemKind[_KINDS[kind]],
                detail=detail or None,
                text_edit=types.TextEdit(typed, name),
            )
            for name, kind, detail in choices
        ]

    def _symbol_at(
        self, document: types.TextDocumentIdentifier, position: types.Position
    ) -> tuple[Occurrence, Symbol] | None:
        offset = self._offset(file := self._file(document), position)
        return next(
            (p for p in self._project.resolved(file) if p[0].start <= offset <= p[0].end), None
        )

    def _location(self, file: File, name: Occurrence) -> types.Location:
        return types.Location(self._uri(file.path), self._range(file, name.start, name.end))

    def hover(self, params: types.HoverParams) -> types.Hover | None:
        if (found := self._symbol_at(params.text_document, params.position)) is None:
            return None
        declared = found[1].declaration
        text = f"{declared.kind} {declared.describes or declared.name}"
        return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, text))

    def definition(self, params: types.DefinitionParams) -> types.Location | None:
        found = self._symbol_at(params.text_document, params.position)
        return found and self._location(*found[1])

    def references(self, params: types.ReferenceParams) -> list[types.Location]:
        found = self._symbol_at(params.text_document, params.position)
        uses = self._project.uses(found[1]) if found else ()
        return [
            self._location(*use)
            for use in uses
            if params.context.include_declaration or not use[1].whole
        ]

    def rename(self, params: types.RenameParams) -> types.WorkspaceEdit | None:
        if (found := self._symbol_at(params.text_document, params.position)) is None:
            return None
        declared = found[1].declaration
        name = (
            "?" + params.new_name.removeprefix("?")
            if declared.kind == "variable"
            else params.new_name
        )
        uses = list(self._project.uses(found[1]))
        if not re.fullmatch(r"\w[\w.-]*", name.removeprefix("?" * (declared.kind == "variable"))):
            raise JsonRpcInvalidParams("A name has only letters, digits, `-`, `_` and `.`.")
        places = uses if declared.kind == "variable" else dict(uses).items()
        if name.lower() != declared.name and any(
            self._project.is_taken(name.lower(), declared, *use) for use in places
        ):
            raise JsonRpcInvalidParams(f"`{name}` is in use already.")
        changes: dict[str, list[types.TextEdit]] = {}
        for place in (self._location(*use) for use in uses):
            changes.setdefault(place.uri, []).append(types.TextEdit(place.range, name))
        return types.WorkspaceEdit(changes)

    def outline(self, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
        file = self._file(params.text_document)
        return [
            types.DocumentSymbol(
                each.name,
                types.SymbolKind[_KINDS[each.kind]],
                self._range(file, *each.whole),
                self._range(file, each.start, each.end),
                each.describes,
            )
            for each in (file.names.occurrences if file.kind != "plan" else ())
            if each.whole and each.kind and each.kind != "variable"
        ]

    def format(self, params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
        file = self._file(params.text_document)
        try:
            text = formatted(file.source, Budget(*self._limits).poll)
        except InputError:
            return None  # the diagnostics say why
        except LimitReached as stop:
            raise JsonRpcException(str(stop), types.LSPErrorCodes.RequestFailed) from None
        whole = self._range(file, 0, len(file.source.text))
        return [types.TextEdit(whole, text)] * (text != file.source.text)


def language_server(most_seconds: float, most_bytes: int) -> LanguageServer:
    """Returns the server. Each check of a file has these limits."""
    server = LanguageServer(
        "planner",
        version(),
        protocol_cls=Lifecycle,
        text_document_sync_kind=types.TextDocumentSyncKind.Full,
    )
    session = _Session(server, (most_seconds, most_bytes))
    handlers: dict[str, Callable[[Any], Any]] = {
        types.SHUTDOWN: session.shut_down,
        types.TEXT_DOCUMENT_DID_OPEN: session.opened,
        types.TEXT_DOCUMENT_DID_CHANGE: session.changed,
        types.TEXT_DOCUMENT_DID_CLOSE: session.closed,
        types.TEXT_DOCUMENT_CODE_ACTION: session.quick_fixes,
        types.TEXT_DOCUMENT_COMPLETION: session.complete,
        types.TEXT_DOCUMENT_HOVER: session.hover,
        types.TEXT_DOCUMENT_DEFINITION: session.definition,
        types.TEXT_DOCUMENT_REFERENCES: session.references,
        types.TEXT_DOCUMENT_RENAME: session.rename,
        types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: session.outline,
        types.TEXT_DOCUMENT_FORMATTING: session.format,
    }
    options = {
        types.TEXT_DOCUMENT_COMPLETION: types.CompletionOptions(trigger_characters=["(", "?", ":"])
    }
    for method, handler in handlers.items():
        server.feature(method, options.get(method))(_as_function(handler))
    return server


def _as_function(handler: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Wraps a method, since pygls sets attributes on what it is given."""
    return lambda params: handler(params)
