"""The language server keeps to the protocol, and answers while it checks."""

import asyncio
import io
import json
import subprocess
import threading

import pytest

from planner.interfaces.lsp import findings
from planner.interfaces.lsp.server import language_server
from planner.support.budget import LimitReached
from tests.support.commands import BLOCKS, PLANNER

DOCUMENT = {"uri": "file:///nowhere/domain.pddl"}
OPEN = {**DOCUMENT, "languageId": "pddl", "version": 1, "text": BLOCKS.read_text()}
HOVER = {"textDocument": DOCUMENT, "position": {"line": 0, "character": 0}}


class Client(io.BytesIO):
    """Speaks to a server in this process."""

    def __init__(self, most_bytes=2**40):
        self.protocol, self.received = language_server(600, most_bytes).protocol, asyncio.Queue()
        self.protocol.set_writer(self, include_headers=False)

    def write(self, data):
        self.received.put_nowait(json.loads(data))

    def send(self, method, params=None, **more):
        message = {"jsonrpc": "2.0", "method": method, "params": params, **more}
        self.protocol.handle_message(self.protocol.structure_message(message))

    async def next(self):
        return await asyncio.wait_for(self.received.get(), 60)

    async def ask(self, method, params=None):
        self.send(method, params, id=7)
        answer = await self.next()
        assert answer["id"] == 7
        return answer.get("error", {}).get("code")

    async def open(self):
        assert await self.ask("initialize", {"capabilities": {}}) is None
        self.send("textDocument/didOpen", {"textDocument": OPEN})


@pytest.mark.asyncio
async def test_requests_too_early_and_too_late_are_refused():
    client = Client()
    assert await client.ask("textDocument/hover", HOVER) == -32002
    await client.open()
    assert await client.ask("shutdown") is None
    assert await client.ask("textDocument/hover", HOVER) == await client.ask("shutdown") == -32600
    await asyncio.sleep(0.01)
    assert asyncio.all_tasks() == {asyncio.current_task()} and client.received.empty()
    with pytest.raises(SystemExit):
        client.send("exit")
    assert client.protocol.exit_code == 0


def test_exit_without_shutdown_is_a_failure():
    body = b'{"jsonrpc": "2.0", "method": "exit"}'
    with subprocess.Popen([*PLANNER, "lsp"], stdin=subprocess.PIPE) as server:
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()
        assert server.wait(60) == 1


@pytest.mark.asyncio
async def test_a_slow_check_holds_nothing_up_and_an_edit_cancels_it(monkeypatch):
    begun, stops = threading.Event(), []

    def lint(domain, _problem, budget, *_):
        if domain.name == "blocks":
            begun.set()
            budget.cancel.wait(60)
            with pytest.raises(LimitReached) as stop:
                while True:
                    budget.poll()
            stops.append(stop.value.status)
        yield domain.span.warning(domain.name)

    monkeypatch.setattr(findings, "lint", lint)
    await (client := Client()).open()
    assert await asyncio.to_thread(begun.wait, 60)
    assert await client.ask("textDocument/hover", HOVER) is None
    change = [{"text": "(define (domain newer))"}]
    edit = {"textDocument": {**DOCUMENT, "version": 2}, "contentChanges": change}
    client.send("textDocument/didChange", edit)
    published = (await client.next())["params"]
    assert (published["version"], published["diagnostics"][-1]["message"]) == (2, "newer")
    assert stops == ["interrupted"]
    await client.ask("shutdown")


@pytest.mark.asyncio
async def test_a_check_that_is_cut_short_says_so():
    await (client := Client(2**20)).open()
    (found,) = (await client.next())["params"]["diagnostics"]
    assert found["message"] == "the check is not complete. The memory limit of 1 MiB was reached."
    await client.ask("shutdown")
