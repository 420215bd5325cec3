"""How soon diagnostics follow an edit of a 500-line domain: python benchmarks/editor.py"""

import asyncio
import re
import statistics
import sys
import time

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from planner.support.shipped import shipped_domain

EDITS = 50
URI = "file:///benchmark/domain.pddl"


def long_domain() -> str:
    """Returns depots, with copies of its actions and predicates under other names."""
    head, _, rest = shipped_domain("depots").partition("  (:predicates")
    predicates, _, actions = rest.rstrip()[:-1].partition(")\n\n")
    names = re.compile(r"(?<=\()(at|on|clear|in|lifting|available)\b|(?<=:action )\S+")
    copies = [[names.sub(rf"\g<0>{n}", part) for n in range(15)] for part in (predicates, actions)]
    return f"{head}  (:predicates{''.join(copies[0])})\n\n" + "\n\n".join(copies[1]) + ")\n"


async def main() -> None:
    client, arrived, text = LanguageClient("benchmark", "1"), asyncio.Queue(), long_domain()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
        lambda params: arrived.put_nowait(params)
    )
    await client.start_io(sys.executable, "-m", "planner", "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    client.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem(URI, "pddl", 0, text))
    )
    await arrived.get()
    for name, edited in (("sound", text), ("misspelt", text.replace("(clear7 ?c)", "(claer7 ?c)"))):
        times = []
        for version in range(EDITS):
            change = types.TextDocumentContentChangeWholeDocument(f"{edited}; {version}")
            document = types.VersionedTextDocumentIdentifier(version, URI)
            started = time.perf_counter()
            client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
            assert bool((await arrived.get()).diagnostics) == (name != "sound")
            times.append(1000 * (time.perf_counter() - started))
        lines = edited.count("\n")
        print(
            f"{lines} lines, {name}: median {statistics.median(times):.0f} ms,"
            f" most {max(times):.0f} ms"
        )
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()


if __name__ == "__main__":
    asyncio.run(main())
