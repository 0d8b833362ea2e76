"""Declares which function answers each method of a service, and which scopes it needs."""

from collections.abc import AsyncGenerator, Callable, Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar

from google.protobuf.descriptor import FileDescriptor, MethodDescriptor
from google.protobuf.message import Message

from quotum.accounts.keys.scopes import Scope
from quotum.backend import Backend
from quotum.base.caller import Caller

Handler = Callable[[Backend, Caller, Any], Coroutine[Any, Any, Message]]
SomeHandler = TypeVar("SomeHandler", bound=Handler)
StreamHandler = Callable[[Backend, Caller, Any], AsyncGenerator[Any, None]]


@dataclass(frozen=True, slots=True)
class Method:
    descriptor: MethodDescriptor
    handler: Handler
    scopes: tuple[Scope, ...]
    is_decision: bool
    takes_widget_tokens: bool


# Wraps a method's handler, to see its requests and answers.
Watch = Callable[[Method], Method]


@dataclass(frozen=True, slots=True)
class Stream:
    descriptor: MethodDescriptor
    handler: StreamHandler
    scope: Scope


class Service:
    def __init__(self, file: FileDescriptor) -> None:
        (self.descriptor,) = file.services_by_name.values()
        self.methods: list[Method] = []
        self.streams: list[Stream] = []

    def method(
        self, *scopes: Scope, is_decision: bool = False, takes_widget_tokens: bool = False
    ) -> Callable[[SomeHandler], SomeHandler]:
        """`get_tenant` answers GetTenant, for a key with any one of the scopes."""

        def register(handler: SomeHandler) -> SomeHandler:
            self.methods.append(
                Method(
                    self._answered_by(handler.__name__),
                    handler,
                    scopes,
                    is_decision,
                    takes_widget_tokens,
                )
            )
            return handler

        return register

    def stream(self, scope: Scope) -> Callable[[StreamHandler], StreamHandler]:
        def register(handler: StreamHandler) -> StreamHandler:
            self.streams.append(Stream(self._answered_by(handler.__name__), handler, scope))
            return handler

        return register

    def _answered_by(self, name: str) -> MethodDescriptor:
        return self.descriptor.methods_by_name[name.title().replace("_", "")]
