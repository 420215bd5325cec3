"""What the Language Server Protocol asks for before `initialize` and after `shutdown`."""

from typing import Any

from lsprotocol import types
from pygls.protocol import LanguageServerProtocol


class Lifecycle(LanguageServerProtocol):
    """Refuses each request, and drops each notification, that comes at the wrong time.

    pygls itself would serve one that is too early, and never answer one that is too late.
    """

    exit_code = 0
    _has_begun = False

    def handle_message(self, message: Any) -> None:
        method = getattr(message, "method", None)
        if method == types.EXIT:
            self.exit_code = 0 if self._shutdown else 1
        elif method is not None and (error := self._refusal(method)):
            if hasattr(message, "id"):
                self._send_response(message.id, error=error)
            return
        self._has_begun |= method == types.INITIALIZE
        super().handle_message(message)

    def _refusal(self, method: str) -> types.ResponseError | None:
        codes = types.ErrorCodes
        if self._shutdown:
            return types.ResponseError(codes.InvalidRequest, "The server has shut down.")
        if self._has_begun and method == types.INITIALIZE:
            return types.ResponseError(codes.InvalidRequest, "`initialize` was sent before.")
        if not self._has_begun and method != types.INITIALIZE:
            return types.ResponseError(codes.ServerNotInitialized, "`initialize` must come first.")
        return None
