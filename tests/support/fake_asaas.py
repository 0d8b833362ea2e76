"""An Asaas account that keeps state."""

from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from tests.support.asaas_events import payment
from tests.support.fake_stripe import FakeGateway
from tests.support.http_server import serving_app

KEY = "$aact_test_Jd7Rm2Vq9Xb4Nz6Tc1Lh"


class FakeAsaas(FakeGateway):
    def __init__(self):
        super().__init__()
        self.payments = {}

    @property
    def settings(self):
        return {"asaas_api_key": KEY, "asaas_api_base": self.url}

    def bills(self, *payments):
        self.payments |= {each["id"]: each for each in payments}

    def charges(self, subject, due):
        """Makes a charge from the subscription as it stands."""
        held = self.subscriptions[subject]
        copied = {name: held[name] for name in ("value", "externalReference")}
        made = payment(held["customer"], due, subscription=subject, status="PENDING", **copied)
        self.bills(made)
        return made

    def updates(self, subject, update_pending_payments=False, **fields):
        """Charges that are already made keep their value, unless Asaas is asked otherwise."""
        self.holds(held := self.subscriptions[subject] | fields)
        for each in list(self.payments.values()) if update_pending_payments else ():
            if (each["subscription"], each["status"]) == (subject, "PENDING"):
                self.bills(each | {"value": held["value"]})
        return held

    def receives(self, charge):
        self.bills(paid := self.payments[charge["id"]] | {"status": "RECEIVED"})
        return paid

    def routes(self):
        return [
            Route("/v3/subscriptions", self.endpoint(self._list_subscriptions)),
            Route("/v3/subscriptions/{id}", self.endpoint(self._get_subscription)),
            Route("/v3/subscriptions/{id}", self.endpoint(self._delete), methods=["DELETE"]),
            Route("/v3/subscriptions/{id}/payments", self.endpoint(self._list_payments)),
        ]

    @staticmethod
    def error(status, message):
        return JSONResponse({"errors": [{"code": "error", "description": message}]}, status)

    def refusal(self, request):
        key = request.headers["access_token"]
        return None if key == KEY else self.error(401, f"A chave {key} é inválida.")

    def _list_subscriptions(self, request):
        query = request.query_params
        with_deleted = query.get("includeDeleted") == "true"
        return _page(
            [each for each in self.subscriptions.values() if with_deleted or not each["deleted"]],
            query,
        )

    def _get_subscription(self, request):
        held = self.subscriptions.get(request.path_params["id"])
        return JSONResponse(held) if held else self.error(404, "Não encontrada.")

    def _delete(self, request):
        held = self.subscriptions.get(request.path_params["id"])
        if held is None or held["deleted"]:
            return self.error(404, "Não encontrada.")
        self.holds(held | {"deleted": True})
        return JSONResponse({"deleted": True, "id": held["id"]})

    def _list_payments(self, request):
        subject = request.path_params["id"]
        listed = [each for each in self.payments.values() if each["subscription"] == subject]
        return _page(listed, request.query_params)


def _page(listed, query):
    limit, start = int(query.get("limit", 10)), int(query.get("offset", 0))
    if not 1 <= limit <= 100:
        return FakeAsaas.error(400, "Limite inválido.")
    data, has_more = listed[start : start + limit], start + limit < len(listed)
    return JSONResponse({"data": data, "hasMore": has_more, "totalCount": len(listed)})


@asynccontextmanager
async def fake_asaas():
    asaas = FakeAsaas()
    async with serving_app(Starlette(routes=asaas.routes())) as asaas.url:
        yield asaas
